// Loads and stores with a cache hint move the whole value and nothing beside it.
#include <cuda_bf16.h>

#include <cstring>

#include "expect.h"

template <class T>
__device__ bool same(const T& a, const T& b) {
  for (size_t at = 0; at < sizeof(T); at++) {
    if (reinterpret_cast<const char*>(&a)[at] != reinterpret_cast<const char*>(&b)[at]) return false;
  }
  return true;
}

template <class T>
__device__ void moves(int* out, int* room) {
  for (int at = 0; at < 32; at++) room[at] = scrambled(at + sizeof(T));
  T* cells = reinterpret_cast<T*>(room);
  const T first = cells[0], last = cells[5];
  EXPECT(same(__ldg(cells), first) && same(__ldca(cells), first) && same(__ldcg(cells), first));
  EXPECT(same(__ldcs(cells), first) && same(__ldlu(cells), first) && same(__ldcv(cells), first));
  __stwb(cells + 4, first), __stcg(cells + 3, first), __stcs(cells + 2, first), __stwt(cells + 1, first);
  for (int at = 0; at < 5; at++) EXPECT(same(cells[at], first));
  EXPECT(same(cells[5], last));
}

__global__ void kernel(const int* in, int* out) {
  int* room = out + 64;
  moves<char>(out, room), moves<unsigned short>(out, room), moves<int>(out, room), moves<double>(out, room);
  moves<ushort4>(out, room), moves<int4>(out, room), moves<float4>(out, room);
  moves<__half>(out, room), moves<__nv_bfloat16>(out, room), moves<__nv_bfloat162>(out, room);
  __stcs(reinterpret_cast<float*>(room), 2.0f);
  EXPECT(room[0] == 0x40000000);
}

void run(const int* in, int* out, int n) { kernel<<<1, 1>>>(in, out); }
