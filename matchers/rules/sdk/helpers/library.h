#pragma once
#include "common.h"
//: cutFree
static inline void cutFree(void *memory) { free(memory); }

//: cutCreateTimer cutDeleteTimer cutStartTimer cutStopTimer cutResetTimer cutGetTimerValue cutGetAverageTimerValue
// A timer's handle counts from 1, and holds in every file. It measures the host's time, in ms.
#ifdef __cplusplus
extern "C" {
#endif
SDK_SHARED struct sdk_timer *sdk_timers = NULL;
SDK_SHARED unsigned sdk_timer_count = 0;
#ifdef __cplusplus
}
#endif
static inline CUTBoolean sdk_with_timer(unsigned handle, void (*act)(struct sdk_timer *)) {
  if (handle - 1 >= sdk_timer_count)
    return CUTFalse;
  act(sdk_timers + handle - 1);
  return CUTTrue;
}
static inline CUTBoolean cutCreateTimer(unsigned *handle) {
  sdk_timers = (struct sdk_timer *)realloc(sdk_timers, (sdk_timer_count + 1) * sizeof *sdk_timers);
  memset(sdk_timers + sdk_timer_count, 0, sizeof *sdk_timers);
  *handle = ++sdk_timer_count;
  return CUTTrue;
}
static inline CUTBoolean cutStartTimer(unsigned handle) {
  return sdk_with_timer(handle, sdk_timer_start);
}
static inline CUTBoolean cutStopTimer(unsigned handle) {
  return sdk_with_timer(handle, sdk_timer_stop);
}
static inline CUTBoolean cutResetTimer(unsigned handle) {
  return sdk_with_timer(handle, sdk_timer_reset);
}
static inline CUTBoolean cutDeleteTimer(unsigned handle) { return cutResetTimer(handle); }
static inline float cutGetTimerValue(unsigned handle) {
  return handle - 1 < sdk_timer_count ? sdk_timer_value(sdk_timers + handle - 1) : 0;
}
static inline float cutGetAverageTimerValue(unsigned handle) {
  return handle - 1 < sdk_timer_count ? sdk_timer_average(sdk_timers + handle - 1) : 0;
}

//: cutCheckCmdLineFlag
static inline CUTBoolean cutCheckCmdLineFlag(int argc, const char **argv, const char *name) {
  return sdk_option(argc, argv, name) ? CUTTrue : CUTFalse;
}

//: cutGetCmdLineArgumenti
static inline CUTBoolean cutGetCmdLineArgumenti(int argc, const char **argv, const char *name,
                                                int *value) {
  const char *given = sdk_option(argc, argv, name);
  return given && sscanf(given, "=%d", value) == 1 ? CUTTrue : CUTFalse;
}

//: cutGetCmdLineArgumentf
static inline CUTBoolean cutGetCmdLineArgumentf(int argc, const char **argv, const char *name,
                                                float *value) {
  const char *given = sdk_option(argc, argv, name);
  return given && sscanf(given, "=%f", value) == 1 ? CUTTrue : CUTFalse;
}

//: cutGetCmdLineArgumentstr
static inline CUTBoolean cutGetCmdLineArgumentstr(int argc, const char **argv, const char *name,
                                                  char **value) {
  const char *given = sdk_option(argc, argv, name);
  *value = given ? sdk_copy(given + (*given == '=')) : NULL;
  return given ? CUTTrue : CUTFalse;
}

//: cutComparef cutComparei cutCompareub
#define SDK_EQUAL(name, Type)                                                                      \
  static inline CUTBoolean name(const Type *reference, const Type *data, unsigned count) {         \
    while (count && reference[count - 1] == data[count - 1])                                       \
      count--;                                                                                     \
    return count ? CUTFalse : CUTTrue;                                                             \
  }
SDK_EQUAL(cutComparef, float)
SDK_EQUAL(cutComparei, int)
SDK_EQUAL(cutCompareub, unsigned char)

//: cutComparefe cutCompareube
#define SDK_WITHIN(name, Type)                                                                     \
  static inline CUTBoolean name(const Type *reference, const Type *data, unsigned count,           \
                                float epsilon) {                                                   \
    while (count && fabs((float)reference[count - 1] - data[count - 1]) <= epsilon)                \
      count--;                                                                                     \
    return count ? CUTFalse : CUTTrue;                                                             \
  }
SDK_WITHIN(cutComparefe, float)
SDK_WITHIN(cutCompareube, unsigned char)

//: cutComparefet cutCompareubt cutCompareuit
#define SDK_MOSTLY_WITHIN(name, Type)                                                              \
  static inline CUTBoolean name(const Type *reference, const Type *data, unsigned count,           \
                                float epsilon, float threshold) {                                  \
    unsigned wrong = 0, i;                                                                         \
    for (i = 0; i < count; i++)                                                                    \
      wrong +=                                                                                     \
          !(fabs((float)reference[i] - (float)data[i]) < (epsilon > 1e-3f ? epsilon : 1e-3f));     \
    return sdk_few_enough(wrong, count, threshold) ? CUTTrue : CUTFalse;                           \
  }
SDK_MOSTLY_WITHIN(cutComparefet, float)
SDK_MOSTLY_WITHIN(cutCompareubt, unsigned char)
SDK_MOSTLY_WITHIN(cutCompareuit, unsigned)

//: cutCompareL2fe
static inline CUTBoolean cutCompareL2fe(const float *reference, const float *data, unsigned count,
                                        float epsilon) {
  return sdk_close_in_norm(reference, data, count, epsilon) ? CUTTrue : CUTFalse;
}

//: cutFindFilePath
#define cutFindFilePath sdk_find_file
//: cutReadFilef
SDK_READER(cutReadFilef, float, "%f")
//: cutReadFiled
SDK_READER(cutReadFiled, double, "%lf")
//: cutReadFilei
SDK_READER(cutReadFilei, int, "%d")
//: cutReadFileui
SDK_READER(cutReadFileui, unsigned, "%u")
//: cutReadFileb
SDK_READER(cutReadFileb, char, " %c")
//: cutReadFileub
SDK_READER(cutReadFileub, unsigned char, " %c")
//: cutWriteFilef
SDK_WRITER(cutWriteFilef, float, "%g", epsilon, double epsilon, ...)
//: cutWriteFiled
SDK_WRITER(cutWriteFiled, double, "%g", epsilon, double epsilon, ...)
//: cutWriteFilei
SDK_WRITER(cutWriteFilei, int, "%d", 0.0, ...)
//: cutWriteFileui
SDK_WRITER(cutWriteFileui, unsigned, "%u", 0.0, ...)
//: cutWriteFileb
SDK_WRITER(cutWriteFileb, char, "%c", 0.0, ...)
//: cutWriteFileub
SDK_WRITER(cutWriteFileub, unsigned char, "%c", 0.0, ...)
//: cutLoadPGMub
SDK_GREY_LOADER(cutLoadPGMub, unsigned char, 255)
//: cutLoadPGMs
SDK_GREY_LOADER(cutLoadPGMs, unsigned short, 255)
//: cutLoadPGMi
SDK_GREY_LOADER(cutLoadPGMi, unsigned, 255)
//: cutLoadPGMf
SDK_GREY_LOADER(cutLoadPGMf, float, 1)
//: cutSavePGMub
SDK_GREY_SAVER(cutSavePGMub, unsigned char, 255)
//: cutSavePGMs
SDK_GREY_SAVER(cutSavePGMs, unsigned short, 255)
//: cutSavePGMi
SDK_GREY_SAVER(cutSavePGMi, unsigned, 255)
//: cutSavePGMf
SDK_GREY_SAVER(cutSavePGMf, float, 1)
//: cutLoadPPMub
#define cutLoadPPMub(path, data, width, height)                                                    \
  ((CUTBoolean)sdk_load_image(path, data, width, height, 3))
//: cutLoadPPM4ub
#define cutLoadPPM4ub(path, data, width, height)                                                   \
  ((CUTBoolean)sdk_load_image(path, data, width, height, 4))
//: cutSavePPMub
#define cutSavePPMub(path, data, width, height)                                                    \
  ((CUTBoolean)sdk_save_image(path, data, width, height, 3))
//: cutSavePPM4ub
#define cutSavePPM4ub(path, data, width, height)                                                   \
  ((CUTBoolean)sdk_save_image(path, data, width, height, 4))
