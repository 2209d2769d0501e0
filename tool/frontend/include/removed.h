// Functions that CUDA 13 removed, so that old code parses.
#pragma clang system_header

extern "C" __attribute__((annotate("removed"))) cudaError_t cudaThreadSynchronize(void);
extern "C" __attribute__((annotate("removed"))) cudaError_t cudaThreadExit(void);
