#include <cstdio>
#include <cstring>

#include "stats.h"

int main() {
  int count = 1 << 28;
  float* readings = nullptr;
  for (;;) {
    const cudaError_t status = cudaMallocManaged(&readings, (count + 1) * sizeof(float));
    if (strcmp(cudaGetErrorString(status), "out of memory") == 0) {
      count /= 2;
    } else if (status == cudaSuccess) {
      break;
    } else {
      fprintf(stderr, "cannot allocate: %s\n", cudaGetErrorString(status));
      return 1;
    }
  }
  for (int i = 0; i < count; i++) readings[i] = i % 32;

  float* sum = readings + count;
  *sum = 0;
  sum_readings(readings, count, sum);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("mean %f\n", *sum / count);
}
