// The lanes of one warp meet in a shuffle from two arms of a branch, which a wave cannot do.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int lane = threadIdx.x % 32;
  if (lane < 16) {
    out[threadIdx.x] = __shfl_xor_sync(0xffffffff, in[threadIdx.x], 16);
  } else {
    out[threadIdx.x] = __shfl_xor_sync(0xffffffff, -in[threadIdx.x], 16);
  }
}

void run(const int* in, int* out, int) { kernel<<<1, 64>>>(in, out); }
