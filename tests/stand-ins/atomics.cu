// All lanes of a wave contend. No sum is lost, and each lane gets a value of its own back.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>

#include "expect.h"

struct Totals {
  float4 four;
  float2 two;
  __half2 half_pair;
  __nv_bfloat162 bfloat_pair;
  __half halves[2];
  __nv_bfloat16 bfloats[2];
  unsigned short locks[2];
  int returned[2], winners;
};

template <class T>
__device__ T add(T* at, T value) { return atomicAdd(at, value); }

__global__ void kernel(const int* in, int* out) {
  Totals* sums = reinterpret_cast<Totals*>(out + 64);
  atomicAdd(&sums->returned[0], int(__half2float(add(&sums->halves[1], __float2half(1)))));
  atomicAdd(&sums->returned[1], int(__bfloat162float(add(&sums->bfloats[0], __float2bfloat16(1)))));
  add(&sums->half_pair, bits_as<__half2>(0x40003c00));
  add(&sums->bfloat_pair, bits_as<__nv_bfloat162>(0x40003f80));
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
  atomicAdd(&sums->two, make_float2(1, 2));
  atomicAdd(&sums->four, make_float4(1, 2, 3, 4));
#endif
  const unsigned short free = 0, mine = threadIdx.x + 1;
  const unsigned short owner = atomicCAS(&sums->locks[1], free, mine);
  atomicAdd(&sums->winners, int(owner == 0));
  __syncthreads();
  EXPECT(__half2float(sums->halves[0]) == 0 && __half2float(sums->halves[1]) == 128);
  EXPECT(__bfloat162float(sums->bfloats[0]) == 128 && __bfloat162float(sums->bfloats[1]) == 0);
  EXPECT(sums->returned[0] == 127 * 128 / 2 && sums->returned[1] == 127 * 128 / 2);
  EXPECT(bits_as<unsigned>(sums->half_pair) == 0x5c005800 && bits_as<unsigned>(sums->bfloat_pair) == 0x43804300);
  EXPECT(sums->two.x == 128 && sums->two.y == 256);
  EXPECT(sums->four.x == 128 && sums->four.y == 256 && sums->four.z == 384 && sums->four.w == 512);
  EXPECT(sums->winners == 1 && sums->locks[0] == 0 && sums->locks[1] == (owner == 0 ? mine : owner));
}

void run(const int* in, int* out, int n) { kernel<<<1, 128>>>(in, out); }
