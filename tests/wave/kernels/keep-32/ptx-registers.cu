// Reads the lane's number and the mask of the lanes below it from PTX's registers.
#include <cuda_runtime.h>

__device__ unsigned lane_id() {
  unsigned lane;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

__device__ unsigned lanes_below() {
  unsigned mask;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(mask));
  return mask;
}

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 100 * lane_id() + __popc(__ballot_sync(0xffffffff, in[i] & 1) & lanes_below());
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
