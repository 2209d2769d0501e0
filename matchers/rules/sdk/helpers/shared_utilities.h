#pragma once
#include "library.h"
//: shrBOOL shrTRUE shrFALSE
#define shrBOOL CUTBoolean
#define shrTRUE CUTTrue
#define shrFALSE CUTFalse
//: shrLog shrLogEx shrSetLogFileName LOGBOTH LOGCONSOLE LOGFILE
#include <stdarg.h>
enum {
  LOGCONSOLE = 1,
  LOGFILE = 2,
  LOGBOTH = 3,
  APPENDMODE = 4,
  MASTER = 8,
  ERRORMSG = 16,
  CLOSELOG = 32
};
#ifdef __cplusplus
extern "C" {
#endif
SDK_SHARED const char *sdk_log_name = "SdkConsoleLog.txt";
SDK_SHARED FILE *sdk_log_file = NULL;
#ifdef __cplusplus
}
#endif
static inline void shrSetLogFileName(const char *name) { sdk_log_name = sdk_copy(name); }
static inline int shrLogEx(int mode, double number, const char *format, ...) {
  int pass;
  if ((mode & LOGFILE) && !sdk_log_file)
    sdk_log_file = fopen(sdk_log_name, mode & APPENDMODE ? "a" : "w");
  for (pass = LOGCONSOLE; pass <= LOGFILE; pass++) {
    FILE *out = pass == LOGCONSOLE ? stdout : sdk_log_file;
    va_list values;
    if (!(mode & pass) || !out)
      continue;
    if (mode & ERRORMSG)
      fprintf(out, "\n !!! Error # %d ", (int)number);
    va_start(values, format);
    vfprintf(out, format, values);
    va_end(values);
    fflush(out);
  }
  return mode & ERRORMSG ? (int)number : 0;
}
#ifdef __cplusplus
// SDK 3.0 had the first form, and later ones the second.
extern "C++" {
template <class... Values>
int shrLog(int mode, double number, const char *format, Values... values) {
  return shrLogEx(mode, number, format, values...);
}
template <class... Values> int shrLog(const char *format, Values... values) {
  return shrLogEx(LOGBOTH, 0, format, values...);
}
}
#else
#define shrLog(...) shrLogEx(LOGBOTH, 0, __VA_ARGS__)
#endif

//: shrDeltaT
#ifdef __cplusplus // seconds since the last call with the same counter, 0 to 2
extern "C" {
#endif
SDK_SHARED double sdk_counters[3] = {0, 0, 0};
#ifdef __cplusplus
}
#endif
static inline double shrDeltaT(int counter) {
  double before = sdk_counters[counter % 3];
  sdk_counters[counter % 3] = sdk_milliseconds();
  return before ? (sdk_counters[counter % 3] - before) / 1000 : 0;
}

//: shrRoundUp
static inline size_t shrRoundUp(int group, int count) {
  return (size_t)(count + group - 1) / group * group;
}

//: shrFillArray
static inline void shrFillArray(float *data, int count) {
  while (count-- > 0)
    *data++ = rand() * (1.0f / (float)RAND_MAX);
}

//: shrCheckError shrCheckErrorEX
#define shrCheckError(a, b) sdk_require((a) == (b), #a " == " #b, __FILE__, __LINE__)
#define shrCheckErrorEX(a, b, clean_up) shrCheckError(a, b)
//: shrEXIT
#define shrEXIT(argc, argv) sdk_exit(argc, (const char *const *)(argv))
//: shrQAStart shrQAFinish shrQAFinishExit QA_PASSED QA_FAILED QA_WAIVED
enum { QA_FAILED, QA_PASSED, QA_WAIVED };
#define shrQAStart(argc, argv) printf("[%s] starting...\n", (argv)[0])
#define shrQAFinish(argc, argv, result) sdk_verdict((argv)[0], result)
#define shrQAFinishExit(argc, argv, result) exit(sdk_verdict((argv)[0], result))
static inline int sdk_verdict(const char *program, int result) {
  printf("[%s] test results...\n%s\n", program,
         result == QA_PASSED   ? "PASSED"
         : result == QA_FAILED ? "FAILED"
                               : "WAIVED");
  return result == QA_FAILED;
}

//: shrFree
#define shrFree cutFree
//: shrFindFilePath
#define shrFindFilePath cutFindFilePath
//: shrCheckCmdLineFlag
#define shrCheckCmdLineFlag cutCheckCmdLineFlag
//: shrGetCmdLineArgumenti
#define shrGetCmdLineArgumenti cutGetCmdLineArgumenti
//: shrGetCmdLineArgumentu
#define shrGetCmdLineArgumentu(argc, argv, name, value)                                            \
  cutGetCmdLineArgumenti(argc, argv, name, (int *)(value))
//: shrGetCmdLineArgumentf
#define shrGetCmdLineArgumentf cutGetCmdLineArgumentf
//: shrGetCmdLineArgumentstr
#define shrGetCmdLineArgumentstr cutGetCmdLineArgumentstr
//: shrComparef
#define shrComparef cutComparef
//: shrComparei
#define shrComparei cutComparei
//: shrCompareub
#define shrCompareub cutCompareub
//: shrComparefe
#define shrComparefe cutComparefe
//: shrComparefet
#define shrComparefet cutComparefet
//: shrCompareL2fe
#define shrCompareL2fe cutCompareL2fe
//: shrReadFilef
#define shrReadFilef cutReadFilef
//: shrReadFilei
#define shrReadFilei cutReadFilei
//: shrWriteFilef
#define shrWriteFilef cutWriteFilef
//: shrWriteFilei
#define shrWriteFilei cutWriteFilei
//: shrLoadPGMf
#define shrLoadPGMf cutLoadPGMf
//: shrLoadPPM4ub
#define shrLoadPPM4ub cutLoadPPM4ub
//: shrSavePPM4ub
#define shrSavePPM4ub cutSavePPM4ub
