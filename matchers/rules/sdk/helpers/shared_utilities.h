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
static inline FILE *sdk_open_master_log(void) {
  FILE *file = fopen("SdkMasterLog.csv", "a");
  if (file && !fseek(file, 0, SEEK_END) && ftell(file) > 50000)
    file = freopen("SdkMasterLog.csv", "w", file);
  return file;
}
static inline int shrLogEx(int mode, double number, const char *format, ...) {
  FILE *out[3]; // the console, the log and the master log
  int i;
  if ((mode & LOGFILE) && !sdk_log_file)
    sdk_log_file = fopen(sdk_log_name, mode & APPENDMODE ? "a" : "w");
  out[0] = mode & LOGCONSOLE ? stdout : NULL;
  out[1] = mode & LOGFILE ? sdk_log_file : NULL;
  out[2] = (mode & LOGFILE) && (mode & MASTER) ? sdk_open_master_log() : NULL;
  for (i = 0; i < 3; i++) {
    va_list values;
    if (!out[i])
      continue;
    if ((mode & ERRORMSG) && i < 2)
      fprintf(out[i], "\n !!! Error # %d at ", (int)number);
    va_start(values, format);
    vfprintf(out[i], format, values);
    va_end(values);
    if ((mode & CLOSELOG) && i < 2)
      fputs("-----------------------------------------------------------\n", out[i]);
    fflush(out[i]);
  }
  if (out[2])
    fclose(out[2]);
  if ((mode & CLOSELOG) && sdk_log_file) {
    fclose(sdk_log_file);
    sdk_log_file = NULL;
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
  double before;
  if (counter < 0 || counter > 2)
    return -9999;
  before = sdk_counters[counter];
  sdk_counters[counter] = sdk_milliseconds();
  return (sdk_counters[counter] - before) / 1000;
}

//: shrRoundUp
static inline size_t shrRoundUp(int group, int count) {
  return count % group ? count - count % group + group : count;
}

//: shrFillArray
static inline void shrFillArray(float *data, int count) {
  while (count-- > 0)
    *data++ = rand() * (1.0f / (float)RAND_MAX);
}

//: shrCheckError shrCheckErrorEX
// The function that cleans up decides whether the program ends.
static inline void sdk_expect(int found, int wanted, void (*clean_up)(int), const char *file,
                              int line) {
  if (found == wanted)
    return;
  shrLogEx(LOGBOTH | ERRORMSG, found, "line %d , in file %s !!!\n\n", line, file);
  if (!clean_up) {
    shrLogEx(LOGBOTH | CLOSELOG, 0, "Exiting...\n");
    exit(EXIT_FAILURE);
  }
  clean_up(EXIT_FAILURE);
}
#define shrCheckErrorEX(a, b, clean_up) sdk_expect(a, b, clean_up, __FILE__, __LINE__)
#define shrCheckError(a, b) shrCheckErrorEX(a, b, NULL)

//: shrEXIT
static inline void sdk_log_exit(int argc, const char *const *argv) {
  if (sdk_find_option(argc, argv, "noprompt") || sdk_find_option(argc, argv, "qatest")) {
    shrLogEx(LOGBOTH | CLOSELOG, 0, "%s Exiting...\n", argv[0]);
  } else {
    shrLogEx(LOGBOTH | CLOSELOG, 0, "\nPress <Enter> to Quit...\n");
    getchar();
  }
  exit(EXIT_SUCCESS);
}
#define shrEXIT(argc, argv) sdk_log_exit(argc, (const char *const *)(argv))

//: shrQAStart shrQAFinish shrQAFinishExit QA_PASSED QA_FAILED QA_WAIVED
enum { QA_FAILED, QA_PASSED, QA_WAIVED };
static inline int sdk_has_word(int argc, const char *const *argv, const char *name) {
  while (--argc > 0) {
    const char *rest = sdk_after(argv[argc] + strspn(argv[argc], "-"), name);
    if (rest && !*rest)
      return 1;
  }
  return 0;
}
// With -qatest it is one line for a test harness. Gives where the program's name starts.
static inline int sdk_announce(int argc, const char *const *argv, const char *state, int is_start) {
  const char *slash = strrchr(argv[0], '/'), *name = slash ? slash + 1 : argv[0];
  int i;
  if (sdk_has_word(argc, argv, "qatest")) {
    printf("&&&& %s %s", state, name);
    for (i = 1; i < argc; i++)
      printf(" %s", argv[i]);
  } else if (is_start) {
    printf("[%s] starting...", name);
  } else {
    printf("[%s] test results...\n%s", name, state);
  }
  printf("\n\n");
  fflush(stdout);
  return (int)(name - argv[0]);
}
static inline int sdk_verdict(int argc, const char *const *argv, int result) {
  sdk_announce(argc, argv,
               result == QA_FAILED   ? "FAILED"
               : result == QA_PASSED ? "PASSED"
                                     : "WAIVED",
               0);
  if (sdk_has_word(argc, argv, "prompt")) {
    printf("\nPress <Enter> to exit...\n");
    fflush(stdout);
    getchar();
  }
  return result == QA_FAILED;
}
#define shrQAStart(argc, argv) sdk_announce(argc, (const char *const *)(argv), "RUNNING", 1)
#define shrQAFinish(argc, argv, result) sdk_verdict(argc, (const char *const *)(argv), result)
#define shrQAFinishExit(argc, argv, result) exit(shrQAFinish(argc, argv, result))

//: shrFree
#define shrFree cutFree
//: shrFindFilePath
static inline char *shrFindFilePath(const char *name, const char *program) {
  return sdk_find_file("./;./data/;./src/;./src/*/data/;./inc/;../;../data/;../src/;../inc/;"
                       "../../;../../data/;../../src/;../../inc/;"
                       "../../../;../../../src/*/;../../../src/*/data/;@data/;",
                       name, program);
}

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
static inline int sdk_log_errors(unsigned wrong, unsigned count, float threshold) {
  if (wrong && threshold == 0)
    shrLogEx(LOGBOTH, 0, "\n    Total # of errors = %u\n", wrong);
  else if (wrong)
    shrLogEx(LOGBOTH, 0, "\n    %4.2f(%%) of bytes mismatched (count=%u)\n",
             (float)wrong * 100 / count, wrong);
  return threshold == 0 ? !wrong : wrong < count * threshold;
}
SDK_MOSTLY_NEAR(shrComparefet, float, sdk_log_errors)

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
