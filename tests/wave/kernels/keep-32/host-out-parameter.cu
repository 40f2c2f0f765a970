// The width comes back through a reference, and goes into one field of the block's shape.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  out[row * 32 + threadIdx.x] += __shfl_up_sync(0xffffffff, in[row * 32 + threadIdx.x], 1);
}

static void describe(int device, int& lanes) { cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, device); }

static void start(const int* in, int* out, dim3 block) { kernel<<<4, block>>>(in, out); }

void run(const int* in, int* out, int) {
  int lanes;
  describe(0, lanes);
  dim3 block;
  block.x = lanes;
  block.y = 3;
  start(in, out, block);
}
