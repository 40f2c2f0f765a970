// The kernel has no warp intrinsic, and still must agree with the width that the host stored.
#include <cuda_runtime.h>

struct Plan {
  int rows, threads;
};
static Plan plan;

__global__ void kernel(const int* in, int* out) {
  atomicAdd(out + blockIdx.x * 2 + threadIdx.x / 32, in[blockIdx.x * 64 + threadIdx.x]);
}

static void make_plan(int n) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  plan.threads = 2 * properties.warpSize;
  plan.rows = n / 64;
}

static void start(const int* in, int* out) { kernel<<<plan.rows, plan.threads>>>(in, out); }

void run(const int* in, int* out, int n) {
  make_plan(n);
  start(in, out);
}
