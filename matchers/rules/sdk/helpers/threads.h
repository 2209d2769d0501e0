#pragma once
#include "common.h"
//: CUTThread cutStartThread cutEndThread cutWaitForThreads CUT_THREADPROC
#include <pthread.h>
typedef pthread_t CUTThread;
typedef void *(*CUT_THREADROUTINE)(void *);
#define CUT_THREADPROC void
#define CUT_THREADEND
static inline CUTThread cutStartThread(CUT_THREADROUTINE routine, void *data) {
  CUTThread thread;
  sdk_check_code(pthread_create(&thread, NULL, routine, data), "pthread_create", __FILE__, __LINE__,
                 EXIT_FAILURE);
  return thread;
}
#ifdef __cplusplus
// The SDK had routines with and without a result.
extern "C++" {
static inline CUTThread cutStartThread(void (*routine)(void *), void *data) {
  return cutStartThread((CUT_THREADROUTINE)(void (*)(void))routine, data);
}
}
#endif
static inline void cutEndThread(CUTThread thread) { pthread_join(thread, NULL); }
static inline void cutDestroyThread(CUTThread thread) { pthread_cancel(thread); }
static inline void cutWaitForThreads(const CUTThread *threads, int count) {
  while (count-- > 0)
    cutEndThread(*threads++);
}
