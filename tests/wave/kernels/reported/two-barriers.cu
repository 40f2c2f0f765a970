// Two warps meet at different barriers, which the halves of one wave cannot do.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  __shared__ int parcel;
  if (threadIdx.x / 32 == 0) {
    int first = __shfl_sync(0xffffffff, in[threadIdx.x], 3);
    if (threadIdx.x == 0) parcel = first;
    __syncthreads();
  } else {
    __syncthreads();
    out[threadIdx.x] = parcel;
  }
}

void run(const int* in, int* out, int) { kernel<<<1, 64>>>(in, out); }
