#include "grid/check.h"
#include "grid/scan.cuh"

// The project's own, whatever it looks like.
struct cudaGridShape {
  int blocks, threads;
};

__global__ void scan_all(float* values) {
#if __CUDA_ARCH__ >= 600
  values[threadIdx.x] = grid::scan(values[threadIdx.x]);
#endif
}

bool scan(float* values, int count) {
  const cudaGridShape shape{1, count};
  scan_all<<<shape.blocks, shape.threads>>>(values);
  return succeeded(cudaPeekAtLastError());
}
