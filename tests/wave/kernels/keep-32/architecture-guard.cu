// The warp code stands behind a test of the architecture, in a block of two dimensions.
#include <cuda_runtime.h>

#define LANES warpSize

__global__ void kernel(const int* in, int* out) {
  int thread = threadIdx.y * blockDim.x + threadIdx.x;
  int i = blockIdx.x * blockDim.x * blockDim.y + thread;
#if __CUDA_ARCH__ >= 700
  out[i] = __shfl_sync(0xffffffff, in[i], thread + 5, LANES) + __shfl_up_sync(0xffffffff, in[i], 3, 8);
#endif
}

void run(const int* in, int* out, int n) { kernel<<<n / 96, dim3(8, 12)>>>(in, out); }
