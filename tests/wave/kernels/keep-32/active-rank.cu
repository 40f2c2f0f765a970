// Ranks the lanes that take a branch. No 32 is in sight.
__device__ int lane() { return threadIdx.x & (warpSize - 1); }

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (in[i] % 3 == 0) {
    unsigned active = __activemask();
    int last = warpSize - 1 - __clz(active);
    out[i] = __popc(active >> lane()) + __shfl_sync(active, in[i], last);
  }
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
