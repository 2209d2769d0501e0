#pragma once
#include "devices.h"
//: MIN
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif
//: MAX
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
//: _ConvertSMVer2Cores
#define _ConvertSMVer2Cores sdk_cores
