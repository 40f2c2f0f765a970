// Dot products of bytes and shorts.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "parts.h"

__global__ void kernel(const int* in, int* out) {
  WORDS;
  SUM(int8_t, int8_t, 0, __dp4a(int(x), int(y), int(z)) - z, a * b);
  SUM(int8_t, int8_t, 0, __dp4a(bits_as<char4>(x), bits_as<char4>(y), int(z)) - z, a * b);
  SUM(int16_t, int8_t, 0, __dp2a_lo(int(x), int(y), int(z)) - z, a * b);
  SUM(int16_t, int8_t, 0, __dp2a_lo(bits_as<short2>(x), bits_as<char4>(y), int(z)) - z, a * b);
  SUM(int16_t, int8_t, 2, __dp2a_hi(int(x), int(y), int(z)) - z, a * b);
  SUM(int16_t, int8_t, 2, __dp2a_hi(bits_as<short2>(x), bits_as<char4>(y), int(z)) - z, a * b);
  SUM(uint8_t, uint8_t, 0, __dp4a(unsigned(x), unsigned(y), unsigned(z)) - z, a * b);
  SUM(uint8_t, uint8_t, 0, __dp4a(bits_as<uchar4>(x), bits_as<uchar4>(y), unsigned(z)) - z, a * b);
  SUM(uint16_t, uint8_t, 0, __dp2a_lo(unsigned(x), unsigned(y), unsigned(z)) - z, a * b);
  SUM(uint16_t, uint8_t, 0, __dp2a_lo(bits_as<ushort2>(x), bits_as<uchar4>(y), unsigned(z)) - z, a * b);
  SUM(uint16_t, uint8_t, 2, __dp2a_hi(unsigned(x), unsigned(y), unsigned(z)) - z, a * b);
  SUM(uint16_t, uint8_t, 2, __dp2a_hi(bits_as<ushort2>(x), bits_as<uchar4>(y), unsigned(z)) - z, a * b);
}

void run(const int* in, int* out, int n) { kernel<<<4, 128>>>(in, out); }
