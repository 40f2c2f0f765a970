// Looks like a total, but the largest of the warps' sums depends on their width.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int v = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int hop = warpSize / 2; hop > 0; hop /= 2) v += __shfl_down_sync(0xffffffff, v, hop);
  if (threadIdx.x % warpSize == 0) atomicMax(out, v);
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
