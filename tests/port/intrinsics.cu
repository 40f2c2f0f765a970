// Every function of the support header, with each kind of value.
__global__ void use_all(int* ints, float* floats, double* doubles, unsigned long long* longs) {
  constexpr unsigned all = 0xffffffff;
  const int lane = threadIdx.x % warpSize;
  unsigned below, id;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));

  floats[lane] = __shfl_sync(all, floats[lane], 31) + __shfl_up_sync(all, floats[lane], 1, 16);
  doubles[lane] = __shfl_down_sync(all, doubles[lane], 2u);
  longs[lane] = __shfl_xor_sync(all, longs[lane], 4, warpSize);
  __syncwarp();

  const unsigned odd = __ballot_sync(__activemask(), ints[lane] & 1);
  int agree, sum = __popc(odd & below) + id + __any_sync(all, lane) + __all_sync(all, lane);
  sum += __match_any_sync(all, floats[lane]) + __match_all_sync(all, longs[lane], &agree);
  sum += __reduce_add_sync(all, sum) + __reduce_min_sync(all, sum) + __reduce_max_sync(all, odd);
  sum += __reduce_and_sync(all, odd) + __reduce_or_sync(all, odd) + __reduce_xor_sync(all, odd);
  __syncwarp(all);
  ints[lane] = sum + agree;
}

cudaError_t start(int* ints, float* floats, double* doubles, unsigned long long* longs) {
  int lanes = 0;
  const cudaError_t status = cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  if (status != cudaSuccess) return status;
  use_all << <1, lanes >> > (ints, floats, doubles, longs);
  return cudaGetLastError();
}
