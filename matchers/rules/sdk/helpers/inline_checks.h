#pragma once
#include "devices.h"
//: CUresult CUdevice CUcontext CUdeviceptr CUDA_VERSION cuInit cuMemGetInfo CUDA_SUCCESS cuCtxSynchronize cutilDrvSafeCall cutilDrvSafeCallNoSync
#include <cuda.h>

//: cufftHandle cufftComplex cufftReal cufftResult cufftDoubleComplex cufftSafeCall
#include <cufft.h>

//: cutilSafeCall
#define cutilSafeCall(...) sdk_check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, -1)
//: cutilSafeCallNoSync
#define cutilSafeCallNoSync(...) sdk_check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, -1)
//: cutilSafeThreadSync
#define cutilSafeThreadSync() sdk_check(cudaDeviceSynchronize(), "a kernel", __FILE__, __LINE__, -1)
//: cufftSafeCall
#define cufftSafeCall(...) sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, -1)
//: cutilDrvSafeCall
#define cutilDrvSafeCall(...) sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, -1)
//: cutilDrvSafeCallNoSync
#define cutilDrvSafeCallNoSync(...)                                                                \
  sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, -1)
//: cutilDrvCtxSync
#define cutilDrvCtxSync() sdk_check_code(cuCtxSynchronize(), "a kernel", __FILE__, __LINE__, -1)
//: cutilCheckError
#define cutilCheckError(...)                                                                       \
  sdk_require((__VA_ARGS__) == CUTTrue, #__VA_ARGS__, __FILE__, __LINE__, -1)
//: cutilSafeMalloc
#define cutilSafeMalloc(...) sdk_require(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__, -1)
//: cutilCondition
#define cutilCondition(...)                                                                        \
  sdk_require(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE)
//: cutilCheckMsg
#define cutilCheckMsg(message) sdk_check_launch(message, __FILE__, __LINE__, -1)
//: cutilCheckMsgAndSync
#define cutilCheckMsgAndSync(message)                                                              \
  (sdk_check_launch(message, __FILE__, __LINE__, -1),                                              \
   sdk_check(cudaDeviceSynchronize(), message, __FILE__, __LINE__, -1))
//: cutilDeviceSynchronize
#define cutilDeviceSynchronize cudaDeviceSynchronize
//: cutilDeviceReset
#define cutilDeviceReset cudaDeviceReset
//: cutilDeviceInit cutilGLDeviceInit
#define cutilDeviceInit(argc, argv) sdk_select_device(argc, (const char *const *)(argv), -1)
#define cutilGLDeviceInit cutilDeviceInit
//: cutilChooseCudaDevice cutilChooseCudaGLDevice
static inline int sdk_choose_device(int argc, const char *const *argv) {
  int device;
  if (sdk_find_option(argc, argv, "device"))
    return sdk_select_device(argc, argv, -1);
  device = sdk_newest_device();
  cudaSetDevice(device);
  return device;
}
#define cutilChooseCudaDevice(argc, argv) sdk_choose_device(argc, (const char *const *)(argv))
#define cutilChooseCudaGLDevice cutilChooseCudaDevice
//: cutGetMaxGflopsDeviceId cutGetMaxGflopsGraphicsDeviceId
#define cutGetMaxGflopsDeviceId sdk_newest_device
#define cutGetMaxGflopsGraphicsDeviceId sdk_newest_device
//: cutilExit
#define cutilExit(argc, argv) sdk_exit(argc, (const char *const *)(argv))
