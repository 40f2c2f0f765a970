#include <cuda_runtime.h>

#include "scale.h"

int main() {
  float* values = nullptr;
  if (cudaMalloc(&values, 1024 * sizeof(float)) != cudaSuccess) return 1;
  scale(values, 1024);
  return cudaDeviceSynchronize() != cudaSuccess;
}
