// A total that any width would give, if half of the last wave had not left.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int v = in[i];
  for (int hop = warpSize / 2; hop > 0; hop /= 2) v += __shfl_xor_sync(0xffffffff, v, hop);
  if (threadIdx.x % warpSize == 0) atomicAdd(out, v);
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out, n - 96); }
