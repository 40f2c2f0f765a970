#include <hip/hip_runtime.h>

__global__ void sum(float* out, float v) {
  for (int step = warpSize / 2; step > 0; step /= 2) v += __shfl_down(v, step);
  /* é😀 */ if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}
