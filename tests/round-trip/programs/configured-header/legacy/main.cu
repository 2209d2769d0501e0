#include <stdio.h>

#include "settings.h"

__constant__ real offset;
__device__ real result;

__global__ void scale(real value) { result = factor * value + offset; }

int main()
{
    real value = 0;
    configure(2, 1.5);
    scale<<<1, 1>>>(3);
    cudaMemcpyFromSymbol(&value, "result", sizeof value);
    printf("%g\n", (double)value);
    return 0;
}
