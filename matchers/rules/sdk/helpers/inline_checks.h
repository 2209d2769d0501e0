#pragma once
#include "common.h"
//: CUresult CUdevice CUcontext CUdeviceptr CUDA_VERSION cuInit cuMemGetInfo
#include <cuda.h>

//: cufftHandle cufftComplex cufftReal cufftResult cufftDoubleComplex
#include <cufft.h>

//: cutilSafeCall
#define cutilSafeCall(...) sdk_check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
//: cutilSafeCallNoSync
#define cutilSafeCallNoSync(...) sdk_check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
//: cutilSafeThreadSync
#define cutilSafeThreadSync() sdk_check(cudaDeviceSynchronize(), "a kernel", __FILE__, __LINE__)
//: cufftSafeCall
#define cufftSafeCall(...) sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
//: cutilDrvSafeCall
#define cutilDrvSafeCall(...) sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
//: cutilDrvSafeCallNoSync
#define cutilDrvSafeCallNoSync(...) sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
//: cutilDrvCtxSync
#define cutilDrvCtxSync() sdk_check_code(cuCtxSynchronize(), "a kernel", __FILE__, __LINE__)
//: cutilCheckError
#define cutilCheckError(...) sdk_require((__VA_ARGS__) == CUTTrue, #__VA_ARGS__, __FILE__, __LINE__)
//: cutilSafeMalloc
#define cutilSafeMalloc(...) sdk_require(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
//: cutilCondition
#define cutilCondition(...) sdk_require(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
//: cutilCheckMsg
#define cutilCheckMsg(message) sdk_check_launch(message, __FILE__, __LINE__)
//: cutilCheckMsgAndSync
#define cutilCheckMsgAndSync(message)                                                              \
  (sdk_check_launch(message, __FILE__, __LINE__),                                                  \
   sdk_check(cudaDeviceSynchronize(), message, __FILE__, __LINE__))
//: cutilDeviceSynchronize
#define cutilDeviceSynchronize cudaDeviceSynchronize
//: cutilDeviceReset
#define cutilDeviceReset cudaDeviceReset
//: cutilDeviceInit cutilGLDeviceInit
#define cutilDeviceInit(argc, argv) sdk_select_device(argc, (const char *const *)(argv), 0)
#define cutilGLDeviceInit cutilDeviceInit
//: cutilChooseCudaDevice cutilChooseCudaGLDevice
#define cutilChooseCudaDevice(argc, argv)                                                          \
  sdk_select_device(argc, (const char *const *)(argv), sdk_fastest_device())
#define cutilChooseCudaGLDevice cutilChooseCudaDevice
//: cutGetMaxGflopsDeviceId cutGetMaxGflopsGraphicsDeviceId
#define cutGetMaxGflopsDeviceId sdk_fastest_device
#define cutGetMaxGflopsGraphicsDeviceId sdk_fastest_device
//: cutilExit
#define cutilExit(argc, argv) sdk_exit(argc, (const char *const *)(argv))
