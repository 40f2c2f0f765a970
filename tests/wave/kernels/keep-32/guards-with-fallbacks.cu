// Votes stand behind tests of the pass and of the architecture, whose other branches differ.
#include <cuda_runtime.h>

__host__ __device__ inline int count_odd(int v) {
#ifdef __CUDA_ARCH__
  return __popc(__ballot_sync(0xffffffff, v & 1));
#else
  return v & 1;
#endif
}

__device__ int count_peers(int v) {
#if __CUDA_ARCH__ >= 700
  return __popc(__match_any_sync(0xffffffff, v & 3));
#else
  return __shfl_sync(0xffffffff, v, 0);
#endif
}

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 100 * count_odd(in[i]) + count_peers(in[i]);
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
