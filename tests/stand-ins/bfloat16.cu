// Shuffles stay within 32 lanes, and conversions round and saturate as CUDA's do.
#include <cuda_bf16.h>

#include <cstring>

#include "expect.h"

__device__ __nv_bfloat16 single(int thread) { return __float2bfloat16(thread); }
__device__ __nv_bfloat162 pair(int thread) { return __floats2bfloat162_rn(thread, -thread); }

__device__ bool are_from(__nv_bfloat16 one, __nv_bfloat162 two, int thread) {
  return bits_as<short>(one) == bits_as<short>(single(thread)) && bits_as<int>(two) == bits_as<int>(pair(thread));
}

__global__ void kernel(const int* in, int* out) {
  const int me = threadIdx.x, lane = me % 32;
  const __nv_bfloat16 one = single(me);
  const __nv_bfloat162 two = pair(me);
  EXPECT(are_from(__shfl_sync(~0u, one, 5), __shfl_sync(~0u, two, 5), me - lane + 5));
  EXPECT(are_from(__shfl_up_sync(~0u, one, 3), __shfl_up_sync(~0u, two, 3), lane < 3 ? me : me - 3));
  EXPECT(are_from(__shfl_down_sync(~0u, one, 3), __shfl_down_sync(~0u, two, 3), lane > 28 ? me : me + 3));
  EXPECT(are_from(__shfl_xor_sync(~0u, one, 9), __shfl_xor_sync(~0u, two, 9), me ^ 9));

  EXPECT(bits_as<unsigned>(__floats2bfloat162_rn(1, -2)) == 0xc0003f80);
  EXPECT(bits_as<unsigned>(__float2bfloat162_rn(259)) == 0x43824382);
  EXPECT(bits_as<unsigned>(make_bfloat162(single(1), single(2))) == 0x40003f80);
  const __nv_bfloat16 up = __float2bfloat16_rn(2.5f), down = __float2bfloat16(-1.5f);
  EXPECT(__bfloat162int_rn(up) == 2 && __bfloat162int_rn(down) == -2);
  EXPECT(__bfloat162int_rz(up) == 2 && __bfloat162int_rz(down) == -1);
  EXPECT(__bfloat162int_rd(up) == 2 && __bfloat162int_rd(down) == -2);
  EXPECT(__bfloat162int_ru(up) == 3 && __bfloat162int_ru(down) == -1);
  EXPECT(__bfloat162int_rn(__float2bfloat16(1e20f)) == 0x7fffffff);
  EXPECT(__bfloat162int_rn(__float2bfloat16(-1e20f)) == -0x7fffffff - 1);
  EXPECT(__bfloat162int_rn(bits_as<__nv_bfloat16>(short(0x7fc0))) == 0);
}

void run(const int* in, int* out, int n) { kernel<<<1, 128>>>(in, out); }
