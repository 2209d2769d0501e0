#pragma once
#include "devices.h"
#include "files.h"
//: EXIT_WAIVED
#define EXIT_WAIVED 2
//: DEVICE_RESET
#define DEVICE_RESET cudaDeviceReset();
//: checkCudaErrors
#ifdef __cplusplus // it takes the status of any CUDA library
extern "C++" {
static inline void sdk_check_any(cudaError_t status, const char *what, const char *file, int line,
                                 int ending) {
  sdk_check(status, what, file, line, ending);
}
template <class Status>
void sdk_check_any(Status status, const char *what, const char *file, int line, int ending) {
  sdk_check_code((int)status, what, file, line, ending);
}
}
#else
#define sdk_check_any sdk_check_code
#endif
#define checkCudaErrors(...)                                                                       \
  sdk_check_any(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE)

//: getLastCudaError
#define getLastCudaError(message)                                                                  \
  sdk_check(cudaGetLastError(), message, __FILE__, __LINE__, EXIT_FAILURE)
//: printLastCudaError
static inline void printLastCudaError(const char *message) {
  cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess)
    fprintf(stderr, "%s: %s\n", message, cudaGetErrorString(status));
}

//: ftoi
#define ftoi(value) ((int)lroundf(value))
//: _cudaGetErrorEnum
#define _cudaGetErrorEnum cudaGetErrorName
//: checkCmdLineFlag getCmdLineArgumentInt getCmdLineArgumentFloat getCmdLineArgumentString
// The samples' options need no dash, and ignore letter case. One letter alone keeps its dashes.
static inline const char *sdk_undashed(const char *word) {
  const char *rest = word + strspn(word, "-");
  return strlen(rest) > 1 ? rest : word;
}
static inline int checkCmdLineFlag(int argc, const char **argv, const char *name) {
  while (--argc > 0) {
    const char *word = sdk_undashed(argv[argc]);
    if (sdk_after(word, name) == word + strcspn(word, "="))
      return 1;
  }
  return 0;
}
// These take the last word that starts with the name, which may hold the '=' itself.
static inline const char *sdk_value(int argc, const char **argv, const char *name) {
  const char *rest = NULL;
  while (!rest && --argc > 0)
    rest = sdk_after(sdk_undashed(argv[argc]), name);
  return rest;
}
static inline int getCmdLineArgumentInt(int argc, const char **argv, const char *name) {
  const char *rest = sdk_value(argc, argv, name);
  return rest ? atoi(rest + (*rest == '=')) : 0;
}
static inline float getCmdLineArgumentFloat(int argc, const char **argv, const char *name) {
  const char *rest = sdk_value(argc, argv, name);
  return rest ? (float)atof(rest + (*rest == '=')) : 0;
}
// It skips one character after the name, whatever that is.
static inline int getCmdLineArgumentString(int argc, const char **argv, const char *name,
                                           char **value) {
  const char *rest = sdk_value(argc, argv, name);
  *value = rest ? (char *)rest + 1 : NULL;
  return rest != NULL;
}

//: sdk_is_prohibited
static inline int sdk_is_prohibited(int device) {
  return sdk_attribute(cudaDevAttrComputeMode, device) == cudaComputeModeProhibited;
}

//: gpuGetMaxGflopsDeviceId
static inline int gpuGetMaxGflopsDeviceId(void) {
  int count = sdk_device_count(EXIT_FAILURE), best = -1, device;
  for (device = 0; device < count; device++)
    if (!sdk_is_prohibited(device) && (best < 0 || sdk_device_rate(device) > sdk_device_rate(best)))
      best = device;
  sdk_require(best >= 0, "finding a GPU that is not prohibited", __FILE__, __LINE__, EXIT_FAILURE);
  return best;
}

//: gpuDeviceInit
// The result is negative if the device does not exist, or is prohibited.
static inline int gpuDeviceInit(int device) {
  int count = sdk_device_count(EXIT_FAILURE);
  struct cudaDeviceProp properties;
  device = device < 0 ? 0 : device;
  if (device >= count || sdk_is_prohibited(device)) {
    fprintf(stderr, "Device %d of %d cannot be used\n", device, count);
    return device >= count ? -device : -1;
  }
  sdk_check(cudaSetDevice(device), "cudaSetDevice", __FILE__, __LINE__, EXIT_FAILURE);
  properties = sdk_properties(device);
  fprintf(stderr, "Using device %d: %s\n", device, properties.name);
  return device;
}

//: findCudaDevice
static inline int findCudaDevice(int argc, const char **argv) {
  int device = checkCmdLineFlag(argc, argv, "device") ? getCmdLineArgumentInt(argc, argv, "device=")
                                                      : gpuGetMaxGflopsDeviceId();
  sdk_require(device >= 0 && gpuDeviceInit(device) >= 0, "choosing a GPU", __FILE__, __LINE__,
              EXIT_FAILURE);
  return device;
}

//: gpuGLDeviceInit
#define gpuGLDeviceInit(argc, argv) gpuDeviceInit(getCmdLineArgumentInt(argc, argv, "device="))
//: findCudaGLDevice
static inline int findCudaGLDevice(int argc, const char **argv) {
  int device = checkCmdLineFlag(argc, argv, "device") ? gpuGLDeviceInit(argc, argv)
                                                      : gpuDeviceInit(gpuGetMaxGflopsDeviceId());
  if (device < 0)
    exit(EXIT_SUCCESS);
  return device;
}

//: checkCudaCapabilities
static inline int checkCudaCapabilities(int major, int minor) {
  struct cudaDeviceProp properties;
  int device = 0;
  sdk_check(cudaGetDevice(&device), "cudaGetDevice", __FILE__, __LINE__, EXIT_FAILURE);
  properties = sdk_properties(device);
  return properties.major > major || (properties.major == major && properties.minor >= minor);
}

//: sdkFindFilePath
static inline char *sdkFindFilePath(const char *name, const char *program) {
  return sdk_find_file("./;./common/;./common/data/;./data/;./src/;./src/*/data/;./inc/;"
                       "../;../common/;../common/data/;../data/;../src/;../inc/;"
                       "../../;../../common/;../../common/data/;../../data/;../../src/;../../inc/;"
                       "../../../;../../../src/*/;../../../src/*/data/;../../../common/;"
                       "../../../common/data/;../../../data/;@data/;",
                       name, program);
}
