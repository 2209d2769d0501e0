#pragma once
#include "comparisons.h"
#include "files.h"
//: helper_functions.h helper_image.h sdkHelper.h
#ifdef __cplusplus // what came along with the SDK's header
extern "C++" {
#include <algorithm>
#include <assert.h>
#include <fstream>
#include <iostream>
#include <math.h>
#include <string>
#include <vector>
}
#endif

//: sdkCompareL2fe
#define sdkCompareL2fe(...) (sdk_close_in_norm(__VA_ARGS__) != 0)
//: compareData
#ifdef __cplusplus // each value within epsilon, but for a share of `threshold`
extern "C++" template <class Value, class Epsilon>
bool compareData(const Value *reference, const Value *data, unsigned count, Epsilon epsilon,
                 float threshold) {
  unsigned wrong = 0;
  for (unsigned i = 0; i < count; i++)
    wrong += !(fabs((float)reference[i] - (float)data[i]) <= epsilon);
  return threshold == 0 ? !wrong : sdk_few_enough(wrong, count, threshold) != 0;
}
#endif

//: sdkLoadPGM sdkSavePGM
#ifdef __cplusplus // grey images, as bytes or as floats up to 1
extern "C++" {
SDK_GREY_LOADER(sdk_load_grey, unsigned char, 255)
SDK_GREY_LOADER(sdk_load_grey, float, 1)
SDK_GREY_SAVER(sdk_save_grey, unsigned char, 255)
SDK_GREY_SAVER(sdk_save_grey, float, 1)
template <class Value>
bool sdkLoadPGM(const char *path, Value **data, unsigned *width, unsigned *height) {
  return sdk_load_grey(path, data, width, height);
}
template <class Value>
bool sdkSavePGM(const char *path, const Value *data, unsigned width, unsigned height) {
  return sdk_save_grey(path, data, width, height);
}
}
#endif

//: sdkLoadPPMub
#define sdkLoadPPMub(...) sdk_load_bytes(__VA_ARGS__, 0)
//: sdkLoadPPM4ub
#define sdkLoadPPM4ub(...) sdk_load_padded(__VA_ARGS__)
//: sdkLoadPPM4
#ifdef __cplusplus // callers may name the template's argument
extern "C++" template <class Byte>
bool sdkLoadPPM4(const char *path, Byte **data, unsigned *width, unsigned *height) {
  return sdk_load_padded(path, data, width, height);
}
#endif

//: sdkSavePPM4ub
#define sdkSavePPM4ub(...) sdk_save_image(__VA_ARGS__, 4)
