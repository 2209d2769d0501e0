#include <cuda_runtime_api.h>
#include <string.h>

int chosenDevice = -1, deviceCount = 3;
static const int majors[] = {8, 8, 9}, processors[] = {100, 50, 10};

cudaError_t cudaGetDeviceCount(int *count) { return *count = deviceCount, cudaSuccess; }
cudaError_t cudaSetDevice(int device) { return chosenDevice = device, cudaSuccess; }
cudaError_t cudaGetDevice(int *device) { return *device = 1, cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaErrorUnknown; }
cudaError_t cudaDeviceSynchronize() { return cudaErrorUnknown; }
cudaError_t cudaDeviceReset() { return cudaSuccess; }
const char *cudaGetErrorString(cudaError_t) { return "mock"; }
const char *cudaGetErrorName(cudaError_t) { return "mock"; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  memset(properties, 0, sizeof *properties);
  properties->major = majors[device];
  properties->multiProcessorCount = processors[device];
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  *value = attribute == cudaDevAttrComputeMode && device == 0 ? cudaComputeModeProhibited
           : attribute == cudaDevAttrComputeCapabilityMajor   ? majors[device]
           : attribute == cudaDevAttrMultiProcessorCount      ? processors[device]
           : attribute == cudaDevAttrClockRate                ? 1000
                                                              : 0;
  return cudaSuccess;
}
