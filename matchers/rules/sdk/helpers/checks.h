#pragma once
#include "devices.h"
//: CUDA_SAFE_CALL
#define CUDA_SAFE_CALL(...)                                                                        \
  {                                                                                                \
    sdk_check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE);                        \
  }
//: CUDA_SAFE_CALL_NO_SYNC
#define CUDA_SAFE_CALL_NO_SYNC(...)                                                                \
  {                                                                                                \
    sdk_check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE);                        \
  }
//: CUDA_SAFE_THREAD_SYNC
// Alone among the checks, it does not exit.
#define CUDA_SAFE_THREAD_SYNC()                                                                    \
  {                                                                                                \
    sdk_failed(cudaDeviceSynchronize(), "a kernel", __FILE__, __LINE__);                           \
  }
//: CU_SAFE_CALL
#define CU_SAFE_CALL(...)                                                                          \
  {                                                                                                \
    sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE);                   \
  }
//: CU_SAFE_CALL_NO_SYNC
#define CU_SAFE_CALL_NO_SYNC(...)                                                                  \
  {                                                                                                \
    sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE);                   \
  }
//: CU_SAFE_CTX_SYNC
#define CU_SAFE_CTX_SYNC()                                                                         \
  {                                                                                                \
    sdk_check_code(cuCtxSynchronize(), "a kernel", __FILE__, __LINE__, EXIT_FAILURE);              \
  }
//: CUFFT_SAFE_CALL
#define CUFFT_SAFE_CALL(...)                                                                       \
  {                                                                                                \
    sdk_check_code(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE);                   \
  }
//: CUT_SAFE_CALL
#define CUT_SAFE_CALL(...)                                                                         \
  {                                                                                                \
    sdk_require((__VA_ARGS__) == CUTTrue, #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE);         \
  }
//: CUT_SAFE_MALLOC
#define CUT_SAFE_MALLOC(...)                                                                       \
  {                                                                                                \
    sdk_require(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE);                  \
  }
//: CUT_CONDITION
#define CUT_CONDITION(...)                                                                         \
  {                                                                                                \
    sdk_require(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__, EXIT_FAILURE);                  \
  }
//: CUT_CHECK_ERROR
#define CUT_CHECK_ERROR(message)                                                                   \
  {                                                                                                \
    sdk_check_launch(message, __FILE__, __LINE__, EXIT_FAILURE);                                   \
  }
//: CUT_BANK_CHECKER cutilBankChecker
#define CUT_BANK_CHECKER(array, index) array[index]
#define cutilBankChecker(array, index) array[index]
//: CUT_DEVICE_INIT CUT_CHECK_DEVICE
// The first SDKs gave it no arguments.
static inline void sdk_init_device(int argc, char **argv, ...) {
  sdk_select_device(argc, (const char *const *)argv, EXIT_FAILURE);
}
#define CUT_DEVICE_INIT(...)                                                                       \
  {                                                                                                \
    SDK_THIRD(                                                                                     \
        __VA_ARGS__,                                                                               \
        sdk_init_device((int)SDK_FIRST(__VA_ARGS__, 0), (char **)SDK_SECOND(__VA_ARGS__, 0, 0)),   \
        sdk_init_device(0, NULL), 0);                                                              \
  }
#define CUT_CHECK_DEVICE() CUT_DEVICE_INIT()
#define SDK_FIRST(a, ...) a
#define SDK_SECOND(a, b, ...) b
#define SDK_THIRD(a, b, c, ...) c

//: CUT_EXIT
#define CUT_EXIT(argc, argv)                                                                       \
  {                                                                                                \
    sdk_exit(argc, (const char *const *)(argv));                                                   \
  }
