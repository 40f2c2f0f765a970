// The minima and maxima that dynamic programming uses.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "parts.h"

__global__ void kernel(const int* in, int* out) {
  WORDS;
  bool high, low;
  PARTS(int32_t, __vimax3_s32(x, y, z), larger(a, larger(b, c)));
  PARTS(int32_t, __viaddmax_s32(x, y, z), larger(wrapped(a + b), c));
  PARTS(int32_t, __vimax_s32_relu(x, y), larger(larger(a, b), 0));
  PARTS(int32_t, __vimax3_s32_relu(x, y, z), larger(larger(a, larger(b, c)), 0));
  PARTS(int32_t, __viaddmax_s32_relu(x, y, z), larger(larger(wrapped(a + b), c), 0));
  PARTS(int32_t, __vibmax_s32(x, y, &low), larger(a, b));
  PARTS(int32_t, low, a >= b);
  PARTS(uint32_t, __vimax3_u32(x, y, z), larger(a, larger(b, c)));
  PARTS(uint32_t, __viaddmax_u32(x, y, z), larger(wrapped(a + b), c));
  PARTS(uint32_t, __vibmax_u32(x, y, &low), larger(a, b));
  PARTS(uint32_t, low, a >= b);
  PARTS(int16_t, __vimax3_s16x2(x, y, z), larger(a, larger(b, c)));
  PARTS(int16_t, __viaddmax_s16x2(x, y, z), larger(wrapped(a + b), c));
  PARTS(int16_t, __vimax_s16x2_relu(x, y), larger(larger(a, b), 0));
  PARTS(int16_t, __vimax3_s16x2_relu(x, y, z), larger(larger(a, larger(b, c)), 0));
  PARTS(int16_t, __viaddmax_s16x2_relu(x, y, z), larger(larger(wrapped(a + b), c), 0));
  PARTS(int16_t, __vibmax_s16x2(x, y, &high, &low), larger(a, b));
  PARTS(int16_t, high << 16 | low, a >= b);
  PARTS(uint16_t, __vimax3_u16x2(x, y, z), larger(a, larger(b, c)));
  PARTS(uint16_t, __viaddmax_u16x2(x, y, z), larger(wrapped(a + b), c));
  PARTS(uint16_t, __vibmax_u16x2(x, y, &high, &low), larger(a, b));
  PARTS(uint16_t, high << 16 | low, a >= b);
  PARTS(int32_t, __vimin3_s32(x, y, z), smaller(a, smaller(b, c)));
  PARTS(int32_t, __viaddmin_s32(x, y, z), smaller(wrapped(a + b), c));
  PARTS(int32_t, __vimin_s32_relu(x, y), larger(smaller(a, b), 0));
  PARTS(int32_t, __vimin3_s32_relu(x, y, z), larger(smaller(a, smaller(b, c)), 0));
  PARTS(int32_t, __viaddmin_s32_relu(x, y, z), larger(smaller(wrapped(a + b), c), 0));
  PARTS(int32_t, __vibmin_s32(x, y, &low), smaller(a, b));
  PARTS(int32_t, low, a <= b);
  PARTS(uint32_t, __vimin3_u32(x, y, z), smaller(a, smaller(b, c)));
  PARTS(uint32_t, __viaddmin_u32(x, y, z), smaller(wrapped(a + b), c));
  PARTS(uint32_t, __vibmin_u32(x, y, &low), smaller(a, b));
  PARTS(uint32_t, low, a <= b);
  PARTS(int16_t, __vimin3_s16x2(x, y, z), smaller(a, smaller(b, c)));
  PARTS(int16_t, __viaddmin_s16x2(x, y, z), smaller(wrapped(a + b), c));
  PARTS(int16_t, __vimin_s16x2_relu(x, y), larger(smaller(a, b), 0));
  PARTS(int16_t, __vimin3_s16x2_relu(x, y, z), larger(smaller(a, smaller(b, c)), 0));
  PARTS(int16_t, __viaddmin_s16x2_relu(x, y, z), larger(smaller(wrapped(a + b), c), 0));
  PARTS(int16_t, __vibmin_s16x2(x, y, &high, &low), smaller(a, b));
  PARTS(int16_t, high << 16 | low, a <= b);
  PARTS(uint16_t, __vimin3_u16x2(x, y, z), smaller(a, smaller(b, c)));
  PARTS(uint16_t, __viaddmin_u16x2(x, y, z), smaller(wrapped(a + b), c));
  PARTS(uint16_t, __vibmin_u16x2(x, y, &high, &low), smaller(a, b));
  PARTS(uint16_t, high << 16 | low, a <= b);
}

void run(const int* in, int* out, int n) { kernel<<<4, 128>>>(in, out); }
