// Tells for each half warp whether its lanes agree, with masks that split the warp.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned half = threadIdx.x & 16 ? 0xffff0000u : 0x0000ffffu;
  int agree;
  unsigned lanes = __match_all_sync(half, in[i] > 20, &agree);
  out[i] = agree ? lanes : -7;
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
