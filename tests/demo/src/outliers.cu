#include "stats.h"

// One lane reserves room for the whole warp, which saves most of the atomics.
__global__ void outlier_kernel(const float* readings, int count, float limit, int* found, int* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % warpSize;
  const bool is_outlier = i < count && readings[i] > limit;
  const unsigned outliers = __ballot_sync(0xffffffff, is_outlier);
  int start = 0;
  if (lane == 0) start = atomicAdd(total, __popc(outliers));
  start = __shfl_sync(0xffffffff, start, 0);
  if (is_outlier) found[start + __popc(outliers & ((1u << lane) - 1))] = i;
}

void find_outliers(const float* readings, int count, float limit, int* found, int* total) {
  outlier_kernel<<<(count + 255) / 256, 256>>>(readings, count, limit, found, total);
}
