#include "rates.cuh"

static __device__ int total;
static __global__ void add(int hours) { total = fee + 2 * hours * hourly; }

int weekend(int hours)
{
    int value = 0;
    add<<<1, 1>>>(hours);
    cudaMemcpyFromSymbol(&value, total, sizeof value);
    return value;
}
