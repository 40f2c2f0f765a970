// CUB's reduction takes the hardware's width unless it is given one.
#include <cub/cub.cuh>

__global__ void kernel(const int* in, int* out) {
  using Reduce = cub::WarpReduce<int>;
  __shared__ Reduce::TempStorage scratch[4];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = Reduce(scratch[threadIdx.x / 32]).Sum(in[i]);
  if (threadIdx.x % 32 == 0) out[i / 32] = sum;
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
