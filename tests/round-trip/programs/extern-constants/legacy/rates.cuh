#include <cuda_runtime.h>

extern __constant__ int fee;
extern __constant__ int hourly;

inline void loadRates(int once, int each)
{
    cudaMemcpyToSymbol("fee", &once, sizeof once);
    cudaMemcpyToSymbol("hourly", &each, sizeof each);
}

int weekday(int hours);
int weekend(int hours);
