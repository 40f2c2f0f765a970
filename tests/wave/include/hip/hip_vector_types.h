#pragma once
#define WAVE_VECTORS(name, T)                               \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };        \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };  \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
WAVE_VECTORS(char, signed char) WAVE_VECTORS(uchar, unsigned char) WAVE_VECTORS(short, short)
WAVE_VECTORS(ushort, unsigned short) WAVE_VECTORS(int, int) WAVE_VECTORS(float, float)
