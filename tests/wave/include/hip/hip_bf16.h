#pragma once
struct __hip_bfloat16 { unsigned short bits; };
struct alignas(4) __hip_bfloat162 { __hip_bfloat16 x, y; };
inline __hip_bfloat16 __float2bfloat16(float value) {
  const unsigned all = wave::bits(value), kept = all >> 16, lost = all & 0xffff;
  return {static_cast<unsigned short>(kept + (lost > 0x8000 || (lost == 0x8000 && kept % 2)))};
}
inline float __bfloat162float(__hip_bfloat16 b) { return __builtin_bit_cast(float, unsigned(b.bits) << 16); }
inline __hip_bfloat16 __hadd(__hip_bfloat16 a, __hip_bfloat16 b) {
  return __float2bfloat16(__bfloat162float(a) + __bfloat162float(b));
}
inline __hip_bfloat162 __hadd2(__hip_bfloat162 a, __hip_bfloat162 b) { return {__hadd(a.x, b.x), __hadd(a.y, b.y)}; }
