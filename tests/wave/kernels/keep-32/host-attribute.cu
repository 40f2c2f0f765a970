// The host sizes the launch by a query, and the kernel counts in 32s.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int row = blockIdx.x * 4 + (threadIdx.x >> 5);
  int v = in[row * 32 + (threadIdx.x & 31)];
  for (int hop = 16; hop; hop >>= 1) v += __shfl_xor_sync(0xffffffff, v, hop);
  if ((threadIdx.x & 31) == 0) atomicAdd(out + row, v);
}

static int lanes_per_warp() {
  int device = 0, lanes = 0;
  cudaGetDevice(&device);
  if (cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, device) != cudaSuccess) return 0;
  return lanes;
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 4 * lanes_per_warp()>>>(in, out); }
