#include "../lib/settings.h"

__constant__ int width, height;
__device__ int result;

void setBytes(const char *name, const void *value, size_t size)
{
    cudaMemcpyToSymbol(name, value, size);
}

__global__ void compute() { result = width * height; }

int run()
{
    int value = 0;
    compute<<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, result, sizeof value);
    return value;
}
