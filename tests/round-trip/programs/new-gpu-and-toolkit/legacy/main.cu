#include <stdio.h>
#include <stdlib.h>

struct Cell {
    int row, column;
    Cell() {}
};

inline __host__ __device__ Cell cellOf(int index)
{
    Cell cell;
    cell.row = index / 5;
    cell.column = index % 5;
    return cell;
}

__global__ void locate(int *out, int index)
{
    Cell cell = cellOf(index);
    *out = 10 * cell.row + cell.column;
}

__global__ void twice(int *out, int value)
{
#if __CUDA_ARCH__ == 350
    *out = value << 1;
#elif __CUDA_ARCH__ == 200
    *out = 2 * value;
#endif
}

static const char *explain(int status) { return status == 10 ? "no such device" : "other"; }

static bool succeeded(cudaError_t status)
{
    if (status == cudaErrorInvalidValue) return false;
    if (status != cudaSuccess) exit(1);
    return true;
}

int main()
{
    if (cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4) != cudaSuccess) puts("limit refused");
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    printf("doubles: %d\n", device.major >= 1 && device.minor >= 3);
#if __CUDACC_VER_MAJOR__ >= 11 && __CUDACC_VER_MINOR__ >= 8
    puts("toolkit: 11.8 or later");
#endif
    int results[2], *out;
    cudaMalloc((void **)&out, sizeof results);
    cudaMemset(out, 0, sizeof results);
    locate<<<1, 1>>>(out, 17);
    twice<<<1, 1>>>(out + 1, 21);
    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    printf("cell: %d, twice: %d\n", results[0], results[1]);
    cudaPointerAttributes attributes;
    printf("known: %d\n", succeeded(cudaPointerGetAttributes(&attributes, results)));
    puts(explain(cudaSetDevice(99)));
    return 0;
}
