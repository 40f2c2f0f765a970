// Shuffles that stay within 32 lanes whatever the width, in a block of three warps.
__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = __shfl_xor_sync(0xffffffff, in[i], 1) - __shfl_sync(0xffffffff, in[i], 3, 8);
}

void run(const int* in, int* out, int n) { kernel<<<n / 96, 96>>>(in, out); }
