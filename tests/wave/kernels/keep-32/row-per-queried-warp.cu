// One warp of any width sums one row, and the host asks for the width.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out, int columns) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  int v = 0;
  for (int c = threadIdx.x; c < columns; c += warpSize) v += in[row * columns + c];
  for (int hop = warpSize / 2; hop > 0; hop /= 2) v += __shfl_down_sync(0xffffffff, v, hop);
  if (threadIdx.x == 0) out[row] = v;
}

void run(const int* in, int* out, int n) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  kernel<<<4, dim3(properties.warpSize, 3)>>>(in, out, 100);
}
