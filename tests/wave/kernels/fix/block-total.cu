// Sums each block in two stages, with a named constant for the width.
#include <cuda_runtime.h>

#define WARP_SIZE 32

__device__ int warp_sum(int v) {
  for (int hop = WARP_SIZE / 2; hop > 0; hop >>= 1) v += __shfl_down_sync(0xffffffff, v, hop);
  return v;
}

__global__ void kernel(const int* in, int* out) {
  __shared__ int partial[256 / WARP_SIZE];
  int lane = threadIdx.x % WARP_SIZE, warp = threadIdx.x / WARP_SIZE;
  int v = warp_sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
  if (lane == 0) partial[warp] = v;
  __syncthreads();
  if (warp == 0) {
    v = warp_sum(lane < blockDim.x / WARP_SIZE ? partial[lane] : 0);
    if (lane == 0) out[blockIdx.x] = v;
  }
}

void run(const int* in, int* out, int n) { kernel<<<n / 256, 256>>>(in, out); }
