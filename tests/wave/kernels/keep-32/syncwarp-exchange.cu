// Reverses each warp's values through shared memory.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  __shared__ int tile[4][32];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
  tile[warp][lane] = in[i];
  __syncwarp();
  int mirrored = tile[warp][warpSize - 1 - lane];
  __syncwarp(0xffffffff);
  out[i] = mirrored;
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
