// Prints what the runtime says of this machine, one fact a line.
#include <cuda_runtime.h>
#include <functional> // Some releases of nvcc fail here with a compiler that they accept.
#include <stdio.h>

__global__ void probe() {}

int main() {
  int driver = 0, count = 0;
  cudaDriverGetVersion(&driver);
  printf("driver %d\n", driver);
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) {
    printf("failure %s\n", cudaGetErrorName(status));
    return 0;
  }
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties = {};
    cudaGetDeviceProperties(&properties, device);
    status = cudaSetDevice(device);
    if (status == cudaSuccess) {
      probe<<<1, 1>>>();
      status = cudaGetLastError();
    }
    if (status == cudaSuccess)
      status = cudaDeviceSynchronize();
    printf("gpu %d%d %s %s\n", properties.major, properties.minor, cudaGetErrorName(status),
           properties.name);
    cudaGetLastError();
  }
  return 0;
}
