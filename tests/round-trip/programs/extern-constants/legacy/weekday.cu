#include "rates.cuh"

static __device__ int total;
static __global__ void add(int hours) { total = fee + hours * hourly; }

int weekday(int hours)
{
    int value = 0;
    add<<<1, 1>>>(hours);
    cudaMemcpyFromSymbol(&value, total, sizeof value);
    return value;
}
