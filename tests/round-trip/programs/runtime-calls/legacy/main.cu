// Removed calls and fields, and a half kept as bits.
#include <stdio.h>
#include <stdlib.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

struct IsOdd : public thrust::unary_function<int, bool> {
    __host__ __device__ bool operator()(int x) const { return x & 1; }
};

struct IsPositive : public thrust::unary_function<int, int> {
    __host__ __device__ bool operator()(int x) const { return x > 0; }
};

__device__ double atomicAdd(double *at, double value)
{
    unsigned long long *bits = (unsigned long long *)at, seen;
    double sum;
    do {
        seen = *(volatile unsigned long long *)bits;
        sum = __longlong_as_double(seen) + value;
    } while (atomicCAS(bits, seen, __double_as_longlong(sum)) != seen);
    return sum;
}

__global__ void compute(int *out, double *sum, float x)
{
    unsigned short bits = __float2half_rn(x);
    out[0] = bits;
    out[1] = float2int(4 * __half2float(bits));
    out[2] = (int)atomicAdd(sum, 7.0);
}

static bool hasClock(const cudaDeviceProp &p) { return p.clockRate > 100000; }

static bool isPageable(void *p)
{
    cudaPointerAttributes a;
    cudaError_t status = cudaPointerGetAttributes(&a, p);
    return status != cudaSuccess;
}

int main()
{
    int *out;
    double *sum;
    float x = 1.5f;
    cudaMallocManaged(&out, 3 * sizeof(int));
    cudaMallocManaged(&sum, sizeof(double));
    *sum = 2;
    int moved = cudaMemPrefetchAsync(out, 3 * sizeof(int), 0);

    cudaConfigureCall(1, 1);
    cudaSetupArgument(&out, sizeof out, 0);
    cudaSetupArgument(&sum, sizeof sum, 8);
    cudaSetupArgument(&x, sizeof x, 16);
    int launched = cudaLaunch(compute);
    cudaThreadSynchronize();
    printf("%x %d %d, %d %d\n", out[0], out[1], out[2], moved, launched);
    printf("even: %d\n", (int)thrust::count_if(thrust::device, out, out + 3, thrust::not1(IsOdd())));
    thrust::transform_iterator<IsPositive, int *> positive(out, IsPositive());
    printf("positive: %d\n", (int)thrust::reduce(thrust::device, positive, positive + 3));

    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("%d %d %d %d\n", hasClock(p), isPageable(&x), isPageable(out), cudaSetDevice(99) == 10);
    return 0;
}
