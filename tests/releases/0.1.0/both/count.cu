#include "gpu.h"
#include "hiplint_warp.h"

__global__ void count(int* out, int v) {
  int votes = __popc(warp32::ballot_sync(0xffffffff, v));
  if (threadIdx.x % 32 == 0) atomicAdd(out, votes);
}

void release(void* buffer) { cudaFree(buffer); }
