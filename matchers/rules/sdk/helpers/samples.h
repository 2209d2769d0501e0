#pragma once
#include "common.h"
//: EXIT_WAIVED
#define EXIT_WAIVED 2
//: DEVICE_RESET
#define DEVICE_RESET cudaDeviceReset();
//: checkCudaErrors
#ifdef __cplusplus // it takes the status of any CUDA library
extern "C++" {
static inline void sdk_check_any(cudaError_t status, const char *what, const char *file, int line) {
  sdk_check(status, what, file, line);
}
template <class Status>
void sdk_check_any(Status status, const char *what, const char *file, int line) {
  sdk_check_code((int)status, what, file, line);
}
}
#else
#define sdk_check_any sdk_check_code
#endif
#define checkCudaErrors(...) sdk_check_any(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)

//: getLastCudaError
#define getLastCudaError(message) sdk_check(cudaGetLastError(), message, __FILE__, __LINE__)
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
//: gpuGetMaxGflopsDeviceId
#define gpuGetMaxGflopsDeviceId sdk_fastest_device
//: gpuDeviceInit
#define gpuDeviceInit(device) sdk_select_device(0, NULL, device)
//: findCudaDevice findCudaGLDevice gpuGLDeviceInit
#define findCudaDevice(argc, argv) sdk_select_device(argc, argv, sdk_fastest_device())
#define findCudaGLDevice findCudaDevice
#define gpuGLDeviceInit(argc, argv) sdk_select_device(argc, argv, 0)
//: checkCudaCapabilities
static inline int checkCudaCapabilities(int major, int minor) {
  struct cudaDeviceProp properties;
  int device = 0;
  cudaGetDevice(&device);
  return cudaGetDeviceProperties(&properties, device) == cudaSuccess &&
         properties.major * 100 + properties.minor >= major * 100 + minor;
}

//: checkCmdLineFlag
#define checkCmdLineFlag(argc, argv, name) (sdk_option(argc, argv, name) != NULL)
//: getCmdLineArgumentInt getCmdLineArgumentFloat getCmdLineArgumentString
// These take the last word that starts with the name, which may hold the '=' itself.
static inline char *sdk_value(int argc, const char **argv, const char *name) {
  size_t length = strlen(name);
  while (--argc > 0) {
    const char *word = argv[argc] + strspn(argv[argc], "-");
    if (!strncmp(word, name, length))
      return (char *)word + length + (word[length] == '=');
  }
  return NULL;
}
static inline int getCmdLineArgumentInt(int argc, const char **argv, const char *name) {
  return sdk_value(argc, argv, name) ? atoi(sdk_value(argc, argv, name)) : 0;
}
static inline float getCmdLineArgumentFloat(int argc, const char **argv, const char *name) {
  return sdk_value(argc, argv, name) ? (float)atof(sdk_value(argc, argv, name)) : 0;
}
static inline int getCmdLineArgumentString(int argc, const char **argv, const char *name,
                                           char **value) {
  return (*value = sdk_value(argc, argv, name)) != NULL;
}

//: sdkFindFilePath
#define sdkFindFilePath sdk_find_file
