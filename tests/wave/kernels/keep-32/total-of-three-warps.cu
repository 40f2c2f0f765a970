// A total that any width would give, if the block filled its last wave.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int v = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int hop = warpSize / 2; hop > 0; hop /= 2) v += __shfl_down_sync(0xffffffff, v, hop);
  if (threadIdx.x % warpSize == 0) atomicAdd(out, v);
}

void run(const int* in, int* out, int n) { kernel<<<n / 96, 96>>>(in, out); }
