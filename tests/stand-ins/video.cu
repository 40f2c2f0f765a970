// The SIMD video intrinsics.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "parts.h"

__global__ void kernel(const int* in, int* out) {
  WORDS;
  PARTS(int16_t, __vabs2(x), llabs(a));
  PARTS(int8_t, __vabs4(x), llabs(a));
  PARTS(int16_t, __vabsss2(x), within(llabs(a)));
  PARTS(int8_t, __vabsss4(x), within(llabs(a)));
  PARTS(int16_t, __vneg2(x), 0 - a);
  PARTS(int8_t, __vneg4(x), 0 - a);
  PARTS(int16_t, __vnegss2(x), within(0 - a));
  PARTS(int8_t, __vnegss4(x), within(0 - a));
  PARTS(int16_t, __vadd2(x, y), a + b);
  PARTS(int8_t, __vadd4(x, y), a + b);
  PARTS(int16_t, __vaddss2(x, y), within(a + b));
  PARTS(int8_t, __vaddss4(x, y), within(a + b));
  PARTS(uint16_t, __vaddus2(x, y), within(a + b));
  PARTS(uint8_t, __vaddus4(x, y), within(a + b));
  PARTS(int16_t, __vsub2(x, y), a - b);
  PARTS(int8_t, __vsub4(x, y), a - b);
  PARTS(int16_t, __vsubss2(x, y), within(a - b));
  PARTS(int8_t, __vsubss4(x, y), within(a - b));
  PARTS(uint16_t, __vsubus2(x, y), within(a - b));
  PARTS(uint8_t, __vsubus4(x, y), within(a - b));
  PARTS(int16_t, __vabsdiffs2(x, y), llabs(a - b));
  PARTS(int8_t, __vabsdiffs4(x, y), llabs(a - b));
  PARTS(int16_t, __vavgs2(x, y), llround((a + b) / 2.0));
  PARTS(int8_t, __vavgs4(x, y), llround((a + b) / 2.0));
  PARTS(int16_t, __vmaxs2(x, y), larger(a, b));
  PARTS(int8_t, __vmaxs4(x, y), larger(a, b));
  PARTS(int16_t, __vmins2(x, y), smaller(a, b));
  PARTS(int8_t, __vmins4(x, y), smaller(a, b));
  PARTS(uint16_t, __vabsdiffu2(x, y), llabs(a - b));
  PARTS(uint8_t, __vabsdiffu4(x, y), llabs(a - b));
  PARTS(uint16_t, __vavgu2(x, y), llround((a + b) / 2.0));
  PARTS(uint8_t, __vavgu4(x, y), llround((a + b) / 2.0));
  PARTS(uint16_t, __vmaxu2(x, y), larger(a, b));
  PARTS(uint8_t, __vmaxu4(x, y), larger(a, b));
  PARTS(uint16_t, __vminu2(x, y), smaller(a, b));
  PARTS(uint8_t, __vminu4(x, y), smaller(a, b));
  PARTS(uint16_t, __vhaddu2(x, y), (a + b) / 2);
  PARTS(uint8_t, __vhaddu4(x, y), (a + b) / 2);
  PARTS(uint16_t, __vcmpeq2(x, y), -(a - b == 0));
  PARTS(uint8_t, __vcmpeq4(x, y), -(a - b == 0));
  PARTS(uint16_t, __vseteq2(x, y), a - b == 0);
  PARTS(uint8_t, __vseteq4(x, y), a - b == 0);
  PARTS(uint16_t, __vcmpne2(x, y), -(a - b != 0));
  PARTS(uint8_t, __vcmpne4(x, y), -(a - b != 0));
  PARTS(uint16_t, __vsetne2(x, y), a - b != 0);
  PARTS(uint8_t, __vsetne4(x, y), a - b != 0);
  PARTS(int16_t, __vcmpges2(x, y), -(a - b >= 0));
  PARTS(int8_t, __vcmpges4(x, y), -(a - b >= 0));
  PARTS(int16_t, __vsetges2(x, y), a - b >= 0);
  PARTS(int8_t, __vsetges4(x, y), a - b >= 0);
  PARTS(uint16_t, __vcmpgeu2(x, y), -(a - b >= 0));
  PARTS(uint8_t, __vcmpgeu4(x, y), -(a - b >= 0));
  PARTS(uint16_t, __vsetgeu2(x, y), a - b >= 0);
  PARTS(uint8_t, __vsetgeu4(x, y), a - b >= 0);
  PARTS(int16_t, __vcmpgts2(x, y), -(a - b > 0));
  PARTS(int8_t, __vcmpgts4(x, y), -(a - b > 0));
  PARTS(int16_t, __vsetgts2(x, y), a - b > 0);
  PARTS(int8_t, __vsetgts4(x, y), a - b > 0);
  PARTS(uint16_t, __vcmpgtu2(x, y), -(a - b > 0));
  PARTS(uint8_t, __vcmpgtu4(x, y), -(a - b > 0));
  PARTS(uint16_t, __vsetgtu2(x, y), a - b > 0);
  PARTS(uint8_t, __vsetgtu4(x, y), a - b > 0);
  PARTS(int16_t, __vcmples2(x, y), -(a - b <= 0));
  PARTS(int8_t, __vcmples4(x, y), -(a - b <= 0));
  PARTS(int16_t, __vsetles2(x, y), a - b <= 0);
  PARTS(int8_t, __vsetles4(x, y), a - b <= 0);
  PARTS(uint16_t, __vcmpleu2(x, y), -(a - b <= 0));
  PARTS(uint8_t, __vcmpleu4(x, y), -(a - b <= 0));
  PARTS(uint16_t, __vsetleu2(x, y), a - b <= 0);
  PARTS(uint8_t, __vsetleu4(x, y), a - b <= 0);
  PARTS(int16_t, __vcmplts2(x, y), -(a - b < 0));
  PARTS(int8_t, __vcmplts4(x, y), -(a - b < 0));
  PARTS(int16_t, __vsetlts2(x, y), a - b < 0);
  PARTS(int8_t, __vsetlts4(x, y), a - b < 0);
  PARTS(uint16_t, __vcmpltu2(x, y), -(a - b < 0));
  PARTS(uint8_t, __vcmpltu4(x, y), -(a - b < 0));
  PARTS(uint16_t, __vsetltu2(x, y), a - b < 0);
  PARTS(uint8_t, __vsetltu4(x, y), a - b < 0);
  SUM(int16_t, int16_t, 0, __vsads2(x, y), llabs(a - b));
  SUM(int8_t, int8_t, 0, __vsads4(x, y), llabs(a - b));
  SUM(uint16_t, uint16_t, 0, __vsadu2(x, y), llabs(a - b));
  SUM(uint8_t, uint8_t, 0, __vsadu4(x, y), llabs(a - b));
}

void run(const int* in, int* out, int n) { kernel<<<4, 128>>>(in, out); }
