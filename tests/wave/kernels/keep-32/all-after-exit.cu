// A vote of all lanes in a block of three warps, whose first warp has left.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x < warpSize) return;
  out[i] = 1 + __all_sync(0xffffffff, in[i] > 20) + 2 * __any_sync(0xffffffff, in[i] < 9);
}

void run(const int* in, int* out, int n) { kernel<<<n / 96, 96>>>(in, out); }
