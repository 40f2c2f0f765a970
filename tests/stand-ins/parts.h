// Checks a packed intrinsic against a formula on whole numbers, part by part.
#pragma once
#include "expect.h"

template <class Part>
__device__ long long part(unsigned word, int at) {
  Part parts[4 / sizeof(Part)];
  memcpy(parts, &word, 4);
  return parts[at];
}
__device__ inline long long larger(long long a, long long b) { return (a + b + llabs(a - b)) / 2; }
__device__ inline long long smaller(long long a, long long b) { return a + b - larger(a, b); }

#define WORDS                                                                                  \
  const unsigned seed = 3 * (blockIdx.x * blockDim.x + threadIdx.x), x = edgy(seed);           \
  const unsigned y = seed % 16 == 0 ? x : edgy(seed + 1), z = edgy(seed + 2)

// The formula sees the parts `a`, `b` and `c` of x, y and z. `within` saturates and `wrapped` wraps.
#define PARTS(Part, call, formula)                                                             \
  for (int at = 0; at < int(4 / sizeof(Part)); at++) {                                         \
    const long long a = part<Part>(x, at), b = part<Part>(y, at), c = part<Part>(z, at);       \
    const long long most = larger(part<Part>(~0u, 0), (1ll << (8 * sizeof(Part) - 1)) - 1);    \
    const long long least = Part(-1) < 0 ? -most - 1 : 0;                                      \
    const auto within = [&](long long exact) { return smaller(larger(exact, least), most); };  \
    const auto wrapped = [](long long exact) { return Part(exact); };                          \
    EXPECT(part<Part>(call, at) == wrapped(formula));                                          \
  }

// The call gives the sum of the formula over the parts of x, and those of y from `first` on.
#define SUM(X, Y, first, call, formula)                                                        \
  {                                                                                            \
    long long sum = 0;                                                                         \
    for (int at = 0; at < int(4 / sizeof(X)); at++) {                                          \
      const long long a = part<X>(x, at), b = part<Y>(y, first + at);                          \
      sum += formula;                                                                          \
    }                                                                                          \
    EXPECT(unsigned(call) == unsigned(sum));                                                   \
  }
