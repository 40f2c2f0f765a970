// The largest value of each block, in two stages that both follow warpSize.
#include <cuda_runtime.h>

__device__ int warp_max(int v) {
  for (int hop = warpSize / 2; hop > 0; hop >>= 1) v = max(v, __shfl_xor_sync(~0u, v, hop));
  return v;
}

__global__ void kernel(const int* in, int* out) {
  __shared__ int partial[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  int v = warp_max(in[blockIdx.x * blockDim.x + threadIdx.x]);
  if (lane == 0) partial[warp] = v;
  __syncthreads();
  if (warp == 0) {
    v = lane < blockDim.x / warpSize ? partial[lane] : 0;
    v = warp_max(v);
    if (lane == 0) out[blockIdx.x] = v;
  }
}

void run(const int* in, int* out, int n) { kernel<<<n / 256, 256>>>(in, out); }
