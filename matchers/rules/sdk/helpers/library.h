#pragma once
#include "comparisons.h"
#include "files.h"
#include "options.h"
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
  return sdk_find_option(argc, argv, name) ? CUTTrue : CUTFalse;
}

//: cutGetCmdLineArgumenti
static inline CUTBoolean cutGetCmdLineArgumenti(int argc, const char **argv, const char *name,
                                                int *value) {
  return sdk_integer_option(argc, argv, name, value) ? CUTTrue : CUTFalse;
}

//: cutGetCmdLineArgumentf
// The whole value must be a decimal number.
static inline CUTBoolean cutGetCmdLineArgumentf(int argc, const char **argv, const char *name,
                                                float *value) {
  struct sdk_option *option = sdk_find_option(argc, argv, name);
  char *end = NULL;
  float number = option ? strtof(option->value, &end) : 0;
  if (!option || *end || strpbrk(option->value, "nNxX") || !sdk_read_as(option, 'f'))
    return CUTFalse;
  *value = number;
  return CUTTrue;
}

//: cutGetCmdLineArgumentstr
static inline CUTBoolean cutGetCmdLineArgumentstr(int argc, const char **argv, const char *name,
                                                  char **value) {
  struct sdk_option *option = sdk_find_option(argc, argv, name);
  *value = option && sdk_read_as(option, 's') ? sdk_copy(option->value) : NULL;
  return *value ? CUTTrue : CUTFalse;
}

//: cutComparefe
// By the difference, so that an infinity matches nothing.
static inline CUTBoolean cutComparefe(const float *reference, const float *data, unsigned count,
                                      float epsilon) {
  while (count && fabs(reference[count - 1] - data[count - 1]) <= epsilon)
    count--;
  return count ? CUTFalse : CUTTrue;
}

//: cutComparef
static inline CUTBoolean cutComparef(const float *reference, const float *data, unsigned count) {
  return cutComparefe(reference, data, count, 0);
}

//: cutComparei
static inline CUTBoolean cutComparei(const int *reference, const int *data, unsigned count) {
  return count && memcmp(reference, data, count * sizeof *data) ? CUTFalse : CUTTrue;
}

//: cutCompareub
static inline CUTBoolean cutCompareub(const unsigned char *reference, const unsigned char *data,
                                      unsigned count) {
  return count && memcmp(reference, data, count) ? CUTFalse : CUTTrue;
}

//: cutCompareuit
// The difference is unsigned, so that a value above its reference is far from it.
static inline CUTBoolean cutCompareuit(const unsigned *reference, const unsigned *data,
                                       unsigned count, float epsilon, float threshold) {
  unsigned wrong = 0, i;
  for (i = 0; i < count; i++)
    wrong += (float)(reference[i] - data[i]) > epsilon;
  return (threshold == 0 ? !wrong : sdk_few_enough(wrong, count, threshold)) ? CUTTrue : CUTFalse;
}

//: SDK_MOSTLY_NEAR
#define SDK_MOSTLY_NEAR(name, Type, judge)                                                         \
  static inline CUTBoolean name(const Type *reference, const Type *data, unsigned count,           \
                                float epsilon, float threshold) {                                  \
    unsigned wrong = 0, i;                                                                         \
    for (i = 0; i < count; i++)                                                                    \
      wrong += !sdk_is_near(reference[i], data[i], epsilon);                                       \
    return judge(wrong, count, threshold) ? CUTTrue : CUTFalse;                                    \
  }

//: cutComparefet
SDK_MOSTLY_NEAR(cutComparefet, float, sdk_few_enough)
//: cutCompareubt
SDK_MOSTLY_NEAR(cutCompareubt, unsigned char, sdk_few_enough)
//: cutCompareube
#define cutCompareube(...) cutCompareubt(__VA_ARGS__, 0)
//: cutCompareL2fe
static inline CUTBoolean cutCompareL2fe(const float *reference, const float *data, unsigned count,
                                        float epsilon) {
  return sdk_close_in_norm(reference, data, count, epsilon) ? CUTTrue : CUTFalse;
}

//: cutFindFilePath
#define cutFindFilePath(...) sdk_find_file("data/;@../../../src/*/data/;@data/;", __VA_ARGS__)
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
SDK_WRITER(cutWriteFilei, int, "%d", 0, ...)
//: cutWriteFileui
SDK_WRITER(cutWriteFileui, unsigned, "%u", 0, ...)
//: cutWriteFileb
SDK_WRITER(cutWriteFileb, char, "%c", 0, ...)
//: cutWriteFileub
SDK_WRITER(cutWriteFileub, unsigned char, "%c", 0, ...)
//: cutLoadPGMub
#define cutLoadPGMub(...) ((CUTBoolean)sdk_load_bytes(__VA_ARGS__, 1))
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
#define cutLoadPPMub(...) ((CUTBoolean)sdk_load_bytes(__VA_ARGS__, 1))
//: cutLoadPPM4ub
#define cutLoadPPM4ub(...) ((CUTBoolean)sdk_load_padded(__VA_ARGS__))
//: cutSavePPMub
#define cutSavePPMub(path, data, width, height)                                                    \
  ((CUTBoolean)sdk_save_image(path, data, width, height, 3))
//: cutSavePPM4ub
#define cutSavePPM4ub(path, data, width, height)                                                   \
  ((CUTBoolean)sdk_save_image(path, data, width, height, 4))
