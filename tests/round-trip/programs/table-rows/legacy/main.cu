#include <cub/cub.cuh>
#include <cub/iterator/counting_input_iterator.cuh>
#include <stdio.h>
#include <stdlib.h>

#define GPU(call) do { if (cuda##call != cudaSuccess) { puts(#call); exit(1); } } while (0)
#define CALL(name, arguments) do { if (name arguments != cudaSuccess) exit(2); } while (0)

namespace library = cub;

__global__ void mix(int *out, int i, unsigned short s) {
  out[0] = mulhi(i, s);
  out[1] = float2int(2.5f, cudaRoundPosInf);
  out[2] = library::LaneId();
}

int main() {
  int *out;
  GPU(MallocManaged(&out, 4 * sizeof(int)));
  for (int onGpu = 0; onGpu < 2; ++onGpu) {
    int where = onGpu ? 0 : -1;
    CALL(cudaMemPrefetchAsync, (out, 4 * sizeof(int), where));
  }
  mix<<<1, 1>>>(out, -2, 3);

  library::CountingInputIterator<int> numbers(5);
  size_t bytes = 0;
  void *scratch = NULL;
  cub::DeviceReduce::Reduce(scratch, bytes, numbers, out + 3, 10, library::Min(), 100);
  GPU(Malloc(&scratch, bytes));
  cub::DeviceReduce::Reduce(scratch, bytes, numbers, out + 3, 10, library::Min(), 100);
  GPU(ThreadSynchronize());
  printf("%d %d %d %d\n", out[0], out[1], out[2], out[3]);
}
