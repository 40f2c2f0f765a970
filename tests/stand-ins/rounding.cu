// Directed rounding, against the CPU's, with zeros, subnormals, overflow, infinities and NaN.
#include <cfenv>
#include <cmath>
#include <cstring>

#include "expect.h"

#ifdef WAVE
#define SET_ROUNDING(mode) fesetround(mode)
#else
#define SET_ROUNDING(mode)
#endif

#define ROUNDS(T, call, mode, formula)                                                   \
  {                                                                                      \
    const volatile T a = sizeof(T) == 4 ? fa : da, b = sizeof(T) == 4 ? fb : db;         \
    SET_ROUNDING(mode);                                                                  \
    const volatile T wanted = formula;                                                   \
    SET_ROUNDING(FE_TONEAREST);                                                          \
    const T got = call;                                                                  \
    EXPECT(got != got ? wanted != wanted : got == wanted && 1 / got == 1 / wanted);      \
  }

// The exponent is one of the lowest, one near zero, or one of the highest.
__device__ unsigned long long number(unsigned seed, int exponent_bits, int fraction_bits) {
  const unsigned long long top = (1ull << exponent_bits) - 1, pick = scrambled(seed);
  const unsigned long long exponents[] = {0, 1, 2, top / 2 - 1, top / 2, top / 2 + 1, top - 1, top, pick / 9 % top};
  const unsigned long long noise = 1ull * edgy(seed + 1) << 32 | edgy(seed + 2);
  const unsigned long long fraction = pick / 7 % 4 == 0 ? 0 : noise >> (64 - fraction_bits);
  return ((pick >> 20 & 1) << exponent_bits | exponents[pick % 9]) << fraction_bits | fraction;
}

__global__ void kernel(const int* in, int* out) {
  const unsigned seed = 6 * (blockIdx.x * blockDim.x + threadIdx.x);
  const float fa = bits_as<float>(unsigned(number(seed, 8, 23))), fb = bits_as<float>(unsigned(number(seed + 3, 8, 23)));
  const double da = bits_as<double>(number(seed, 11, 52)), db = bits_as<double>(number(seed + 3, 11, 52));
  ROUNDS(float, __fadd_rd(fa, fb), FE_DOWNWARD, a + b);
  ROUNDS(float, __fadd_ru(fa, fb), FE_UPWARD, a + b);
  ROUNDS(float, __fadd_rz(fa, fb), FE_TOWARDZERO, a + b);
  ROUNDS(float, __fsub_rd(fa, fb), FE_DOWNWARD, a - b);
  ROUNDS(float, __fsub_ru(fa, fb), FE_UPWARD, a - b);
  ROUNDS(float, __fsub_rz(fa, fb), FE_TOWARDZERO, a - b);
  ROUNDS(float, __fmul_rd(fa, fb), FE_DOWNWARD, a * b);
  ROUNDS(float, __fmul_ru(fa, fb), FE_UPWARD, a * b);
  ROUNDS(float, __fmul_rz(fa, fb), FE_TOWARDZERO, a * b);
  ROUNDS(float, __fdiv_rd(fa, fb), FE_DOWNWARD, a / b);
  ROUNDS(float, __fdiv_ru(fa, fb), FE_UPWARD, a / b);
  ROUNDS(float, __fdiv_rz(fa, fb), FE_TOWARDZERO, a / b);
  ROUNDS(float, __frcp_rd(fa), FE_DOWNWARD, 1 / a);
  ROUNDS(float, __frcp_ru(fa), FE_UPWARD, 1 / a);
  ROUNDS(float, __frcp_rz(fa), FE_TOWARDZERO, 1 / a);
  ROUNDS(float, __fsqrt_rd(fa), FE_DOWNWARD, std::sqrt(a));
  ROUNDS(float, __fsqrt_ru(fa), FE_UPWARD, std::sqrt(a));
  ROUNDS(float, __fsqrt_rz(fa), FE_TOWARDZERO, std::sqrt(a));
  ROUNDS(double, __dadd_rd(da, db), FE_DOWNWARD, a + b);
  ROUNDS(double, __dadd_ru(da, db), FE_UPWARD, a + b);
  ROUNDS(double, __dadd_rz(da, db), FE_TOWARDZERO, a + b);
  ROUNDS(double, __dsub_rd(da, db), FE_DOWNWARD, a - b);
  ROUNDS(double, __dsub_ru(da, db), FE_UPWARD, a - b);
  ROUNDS(double, __dsub_rz(da, db), FE_TOWARDZERO, a - b);
  ROUNDS(double, __dmul_rd(da, db), FE_DOWNWARD, a * b);
  ROUNDS(double, __dmul_ru(da, db), FE_UPWARD, a * b);
  ROUNDS(double, __dmul_rz(da, db), FE_TOWARDZERO, a * b);
  ROUNDS(double, __ddiv_rd(da, db), FE_DOWNWARD, a / b);
  ROUNDS(double, __ddiv_ru(da, db), FE_UPWARD, a / b);
  ROUNDS(double, __ddiv_rz(da, db), FE_TOWARDZERO, a / b);
  ROUNDS(double, __drcp_rd(da), FE_DOWNWARD, 1 / a);
  ROUNDS(double, __drcp_ru(da), FE_UPWARD, 1 / a);
  ROUNDS(double, __drcp_rz(da), FE_TOWARDZERO, 1 / a);
  ROUNDS(double, __dsqrt_rd(da), FE_DOWNWARD, std::sqrt(a));
  ROUNDS(double, __dsqrt_ru(da), FE_UPWARD, std::sqrt(a));
  ROUNDS(double, __dsqrt_rz(da), FE_TOWARDZERO, std::sqrt(a));
}

void run(const int* in, int* out, int n) { kernel<<<128, 128>>>(in, out); }
