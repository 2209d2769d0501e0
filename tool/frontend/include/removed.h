// Functions that CUDA 13 removed, so that old code parses.
#pragma clang system_header

extern "C" cudaError_t cudaThreadSynchronize(void);
extern "C" cudaError_t cudaThreadExit(void);
