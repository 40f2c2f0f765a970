// Each of the six reductions, on whole warps and on lanes that a vote picks.
#include <cuda_runtime.h>

__global__ void kernel(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned v = in[i];
  out[i] = __reduce_add_sync(~0u, v) - __reduce_min_sync(~0u, v) * __reduce_max_sync(~0u, v);
  unsigned odd = __ballot_sync(~0u, v & 1);
  if (v & 1) {
    out[n + i] = __reduce_xor_sync(odd, v) + __reduce_add_sync(odd, v);
    out[2 * n + i] = __reduce_or_sync(odd, v & 0x111) ^ __reduce_and_sync(odd, v | 0x3f0);
  }
}

void run(const int* in, int* out, int n) { kernel<<<n / 160, 160>>>(in, out, n); }
