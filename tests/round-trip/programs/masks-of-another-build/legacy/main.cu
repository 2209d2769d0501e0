// The migration does not see WITH_DOUBLE, and so no instance of `ragged`.
#include <cstdio>

template <class T> struct Votes {
  __device__ int count(T value) const { return __popc(__ballot(value > 0)); }
};

template <class T> __device__ int countInTurns(T value, int turns) {
  int total = 0;
  for (int turn = 0; turn < turns; turn++)
    total += __popc(__ballot(value > 0));
  return total;
}

__global__ void dense(int *out) {
  Votes<float> votes;
  out[threadIdx.x] = votes.count(1) + countInTurns(1.f, 2);
}

template <class T> __global__ void ragged(T value, int *out) {
  Votes<T> votes;
  int total = countInTurns(value, 1 + threadIdx.x / 16);
  __syncthreads();
  if (threadIdx.x >= 20)
    total += votes.count(value);
  __syncthreads();
  out[threadIdx.x] = total;
}

static void print(const int *onDevice) {
  int counts[32];
  cudaMemcpy(counts, onDevice, sizeof counts, cudaMemcpyDeviceToHost);
  printf("%d %d %d\n", counts[0], counts[16], counts[31]);
}

int main() {
  int *out;
  cudaMalloc(&out, 32 * sizeof(int));
  dense<<<1, 32>>>(out);
  print(out);
#ifdef WITH_DOUBLE
  ragged<<<1, 32>>>(1.0, out);
  print(out);
#endif
}
