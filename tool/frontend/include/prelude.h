// What old code expects of nvcc and Clang does not supply. Only ever parsed, never linked.
#pragma clang system_header

#ifndef __CLANG_CUDA_RUNTIME_WRAPPER_H__
#define __CUDACC__
#include <cuda_runtime.h>
#endif

// These come along with nvcc's own headers.
#include <limits.h>
#include <time.h>

#ifndef __NVCC__
#define __NVCC__ 1
#endif
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)

#undef __managed__
#define __managed__ __attribute__((device))

// nvcc has these in host code too.
template <class A, class B, char (*)[__is_arithmetic(A) && __is_arithmetic(B) ? 1 : -1] = nullptr>
__host__ __device__ auto min(A, B) -> decltype(A() + B());
template <class A, class B, char (*)[__is_arithmetic(A) && __is_arithmetic(B) ? 1 : -1] = nullptr>
__host__ __device__ auto max(A, B) -> decltype(A() + B());

// The mark tells that code which uses these does not compile.
#pragma clang attribute push(__attribute__((annotate("stand-in"))),                                \
                             apply_to = any(function, record))
#if CUDART_VERSION >= 13000
#include "removed.h"
#endif

#if CUDART_VERSION >= 12000 && defined(__CLANG_CUDA_RUNTIME_WRAPPER_H__)
#include "textures.h"
#endif
#pragma clang attribute pop
