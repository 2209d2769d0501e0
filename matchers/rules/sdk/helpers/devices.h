#pragma once
#include "options.h"
//: sdk_cores
static inline int sdk_cores(int major, int minor) {
  if (major < 5)
    return major == 1 ? 8 : major == 2 ? 32 + 16 * minor : 192;
  return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

//: sdk_attribute
static inline int sdk_attribute(enum cudaDeviceAttr attribute, int device) {
  int value = 0;
  cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

//: sdk_properties
static inline struct cudaDeviceProp sdk_properties(int device) {
  struct cudaDeviceProp properties;
  sdk_check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties", __FILE__,
            __LINE__, EXIT_FAILURE);
  return properties;
}

//: sdk_device_count
static inline int sdk_device_count(int ending) {
  int count = 0;
  sdk_check(cudaGetDeviceCount(&count), "cudaGetDeviceCount", __FILE__, __LINE__, ending);
  sdk_require(count > 0, "finding a GPU", __FILE__, __LINE__, ending);
  return count;
}

//: sdk_device_rate
static inline double sdk_device_rate(int device) {
  struct cudaDeviceProp properties = sdk_properties(device);
  int clock = sdk_attribute(cudaDevAttrClockRate, device);
  return (double)(clock ? clock : 1) * properties.multiProcessorCount *
         sdk_cores(properties.major, properties.minor);
}

//: sdk_newest_device
// The fastest of the newest generation, which is how cutil chose.
static inline int sdk_newest_device(void) {
  int count = 0, best = 0, device;
  cudaGetDeviceCount(&count);
  for (device = 1; device < count; device++) {
    int lead = sdk_properties(device).major - sdk_properties(best).major;
    if (lead > 0 || (lead == 0 && sdk_device_rate(device) > sdk_device_rate(best)))
      best = device;
  }
  return best;
}

//: sdk_select_device
// Takes -device=N, within the devices that there are, or else the first.
static inline int sdk_select_device(int argc, const char *const *argv, int ending) {
  int count = sdk_device_count(ending), device = 0;
  sdk_integer_option(argc, argv, "device", &device);
  device = device < 0 ? 0 : device >= count ? count - 1 : device;
  if (!sdk_find_option(argc, argv, "quiet")) {
    struct cudaDeviceProp properties = sdk_properties(device);
    fprintf(stderr, "Using device %d: %s\n", device, properties.name);
  }
  sdk_check(cudaSetDevice(device), "cudaSetDevice", __FILE__, __LINE__, ending);
  return device;
}
