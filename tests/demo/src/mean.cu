#include "stats.h"

__device__ float warp_sum(float value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffff, value, offset);
  }
  return value;
}

__global__ void sum_kernel(const float* readings, int count, float* sum) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float partial = warp_sum(i < count ? readings[i] : 0.0f);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, partial);
}

void sum_readings(const float* readings, int count, float* sum) {
  sum_kernel<<<(count + 255) / 256, 256>>>(readings, count, sum);
}
