// Counts the values above a threshold, with a vote that is kept in 32 bits.
#include <cuda_runtime.h>

#define FULL_MASK 0xffffffffu

__global__ void kernel(const int* in, int* out) {
  unsigned votes = __ballot_sync(FULL_MASK, in[blockIdx.x * blockDim.x + threadIdx.x] > 700);
  if ((threadIdx.x & 31) == 0) atomicAdd(out, __popc(votes));
}

void run(const int* in, int* out, int n) { kernel<<<n / 256, 256>>>(in, out); }
