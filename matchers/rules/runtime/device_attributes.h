// Facts about a device that CUDA 13 took out of cudaDeviceProp.
#ifndef DEVICE_ATTRIBUTES_H
#define DEVICE_ATTRIBUTES_H

#include <cuda_runtime_api.h>

static inline int queryDevice(enum cudaDeviceAttr attribute, int device) {
  int value = 0;
  cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

//: queryDeviceWith
// For the device that filled the struct, which need not be the current one. 0 if none did.
static inline int queryDeviceWith(enum cudaDeviceAttr attribute,
                                  const struct cudaDeviceProp *properties) {
  int count = 0, device;
  cudaGetDeviceCount(&count);
  for (device = 0; device < count; device++)
    if (queryDevice(cudaDevAttrPciBusId, device) == properties->pciBusID &&
        queryDevice(cudaDevAttrPciDeviceId, device) == properties->pciDeviceID &&
        queryDevice(cudaDevAttrPciDomainId, device) == properties->pciDomainID)
      return queryDevice(attribute, device);
  return 0;
}

//:
// The end of the queries.
#endif
