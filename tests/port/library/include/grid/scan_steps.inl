// It is included inside a namespace.
template <class T>
__device__ T scan(T value) {
  for (int step = 1; step < warpSize; step *= 2) {
    const T below = __shfl_up_sync(0xffffffff, value, step);
    if (threadIdx.x % 32 >= step) value += below;
  }
  return value;
}
