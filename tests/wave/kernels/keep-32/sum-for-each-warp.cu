// Follows warpSize throughout, but writes one result for each warp.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int v = in[i];
  for (int hop = warpSize / 2; hop > 0; hop /= 2) v += __shfl_down_sync(0xffffffff, v, hop);
  if (threadIdx.x % warpSize == 0) out[i / warpSize] = v;
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
