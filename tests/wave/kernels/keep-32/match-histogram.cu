// Counts each warp's values by bucket: one lane of each set of peers adds for them all.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int bucket = in[i] % 7;
  auto peers = __match_any_sync(0xffffffff, bucket);
  if (__ffs(peers) - 1 == threadIdx.x % warpSize) out[i] = __popc(peers);
}

void run(const int* in, int* out, int n) { kernel<<<n / 96, 96>>>(in, out); }
