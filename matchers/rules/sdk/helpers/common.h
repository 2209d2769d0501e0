#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
//: cudaError_t cudaSuccess cudaGetDeviceCount cudaMalloc cudaSetDevice cudaMemcpy dim3
#include <cuda_runtime.h>

//: fabs sqrt lroundf
#include <math.h>

//: SDK_SHARED
// One copy for the whole program, though each file includes this header.
#ifdef _MSC_VER
#define SDK_SHARED __declspec(selectany)
#else
#define SDK_SHARED __attribute__((weak))
#endif

//: CUTBoolean CUTTrue CUTFalse
typedef enum CUTBoolean { CUTFalse, CUTTrue } CUTBoolean;

//: sdk_require
// Each check takes the exit status that the SDK's had.
static inline void sdk_require(int holds, const char *what, const char *file, int line,
                               int ending) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s failed\n", file, line, what);
    exit(ending);
  }
}

//: sdk_failed
static inline int sdk_failed(cudaError_t status, const char *what, const char *file, int line) {
  if (status != cudaSuccess)
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, cudaGetErrorString(status));
  return status != cudaSuccess;
}

//: sdk_check
static inline void sdk_check(cudaError_t status, const char *what, const char *file, int line,
                             int ending) {
  if (sdk_failed(status, what, file, line))
    exit(ending);
}

//: sdk_check_code
static inline void sdk_check_code(int status, const char *what, const char *file, int line,
                                  int ending) {
  if (status != 0) {
    fprintf(stderr, "%s:%d: %s: error %d\n", file, line, what, status);
    exit(ending);
  }
}

//: sdk_check_launch
static inline void sdk_check_launch(const char *what, const char *file, int line, int ending) {
  sdk_check(cudaGetLastError(), what, file, line, ending);
#ifdef _DEBUG
  sdk_check(cudaDeviceSynchronize(), what, file, line, ending);
#endif
}

//: sdk_copy
static inline char *sdk_copy(const char *text) {
  return strcpy((char *)malloc(strlen(text) + 1), text);
}

//: sdk_milliseconds
#ifdef _WIN32 // where clock() counts wall time
#include <time.h>
static inline double sdk_milliseconds(void) { return clock() * 1000.0 / CLOCKS_PER_SEC; }
#else
#include <sys/time.h>
static inline double sdk_milliseconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec * 1000.0 + now.tv_usec / 1000.0;
}
#endif

//: sdk_timer
struct sdk_timer {
  double total, started;
  int running, spans;
};
static inline void sdk_timer_start(struct sdk_timer *timer) {
  timer->started = sdk_milliseconds();
  timer->running = 1;
}
static inline float sdk_timer_value(const struct sdk_timer *timer) {
  return (float)(timer->total + (timer->running ? sdk_milliseconds() - timer->started : 0));
}
static inline void sdk_timer_stop(struct sdk_timer *timer) {
  timer->total += sdk_milliseconds() - timer->started;
  timer->running = 0;
  timer->spans++;
}
static inline void sdk_timer_reset(struct sdk_timer *timer) {
  if (timer->running)
    timer->started = sdk_milliseconds();
  timer->total = timer->spans = 0;
}
static inline float sdk_timer_average(const struct sdk_timer *timer) {
  return timer->spans ? (float)(timer->total / timer->spans) : 0;
}
