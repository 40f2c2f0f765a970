// The block follows the queried width, but the grid takes four warps for 128 threads.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int v = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int hop = warpSize / 2; hop > 0; hop /= 2) v += __shfl_down_sync(0xffffffff, v, hop);
  if (threadIdx.x % warpSize == 0) atomicAdd(out, v);
}

void run(const int* in, int* out, int n) {
  cudaDeviceProp properties[1];
  cudaGetDeviceProperties(properties, 0);
  kernel<<<n / 128, 4 * properties[0].warpSize>>>(in, out);
}
