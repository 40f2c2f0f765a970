// Packs the odd values of each block to its front, in order.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  __shared__ int counts[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  bool keep = in[i] & 1;
  unsigned kept = __ballot_sync(0xffffffff, keep);
  if (lane == 0) counts[warp] = __popc(kept);
  __syncthreads();
  int before = __popc(kept & ((1u << lane) - 1));
  for (int w = 0; w < warp; w++) before += counts[w];
  if (keep) out[blockIdx.x * blockDim.x + before] = in[i];
}

void run(const int* in, int* out, int n) { kernel<<<n / 256, 256>>>(in, out); }
