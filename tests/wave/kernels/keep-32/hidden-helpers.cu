// The intrinsics hide behind a functor, an operator and a pasted name.
#include <cuda_runtime.h>

struct Broadcast {
  __device__ int operator()(int v) const { return __shfl_sync(0xffffffff, v, 0); }
};

struct Lanes {
  int v;
};
__device__ int operator+(Lanes a) { return __shfl_up_sync(0xffffffff, a.v, 1); }

__device__ int warp_next(int v) { return __shfl_down_sync(0xffffffff, v, 1); }
#define WARP(operation, v) warp_##operation(v)

template <class Operation>
__device__ int apply(int v) {
  return Operation()(v);
}

__global__ void kernel(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = apply<Broadcast>(in[i]) + 3 * +Lanes{in[i]} + 5 * WARP(next, in[i]);
}

void run(const int* in, int* out, int n) { kernel<<<n / 128, 128>>>(in, out); }
