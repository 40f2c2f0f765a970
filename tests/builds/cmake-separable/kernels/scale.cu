#include "scale.h"

__device__ float factor();

__global__ void multiply(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= factor();
}

void scale(float* values, int count) { multiply<<<(count + 255) / 256, 256>>>(values, count); }
