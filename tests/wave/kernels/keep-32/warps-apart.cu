// Neighbouring warps take different arms, and one branch of a conditional repeats a bracket.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef EVEN_WARPS_FIRST
  if (i / warpSize % 2 == 0) {
#else
  if (i / warpSize % 2 == 1) {
#endif
    out[i] = __shfl_sync(0xffffffff, in[i], 1);
  } else {
    out[i] = -__shfl_sync(0xffffffff, in[i], 2);
  }
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
