// A GPU's lanes, on the CPU: just enough of CUDA and HIP to run one small integer kernel.
// WAVE is the hardware width. With WAVE_HIP the intrinsics follow AMD's rules, else NVIDIA's.
#pragma once
#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
#pragma GCC visibility push(default)  // the machine provides these; all else stays private to a pass
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace wave {
using Mask = unsigned long long;
// What the lanes that reached one call together brought to it.
struct Meeting {
  Mask active;
  uint64_t value[64];
};
Meeting meet(uint64_t value);
void barrier();
unsigned lane();
void launch(dim3 grid, dim3 block, void (*body)(void*), void* context);
[[noreturn]] void trap(const char* why);
extern void* device_kernel;
#pragma GCC visibility pop

template <class Body>
void launch(dim3 grid, dim3 block, Body body) {
  launch(grid, block, [](void* b) { (*static_cast<Body*>(b))(); }, &body);
}
template <class T>
uint64_t bits(T value) {
  uint64_t raw = 0;
  memcpy(&raw, &value, sizeof value);
  return raw;
}
inline Mask lanes_holding(uint64_t mine, uint64_t wanted) {
  Meeting m = meet(mine);
  Mask found = 0;
  for (int i = 0; i < WAVE; i++)
    if ((m.active >> i & 1) && m.value[i] == wanted) found |= 1ull << i;
  return found;
}
inline Mask ballot(bool vote) { return lanes_holding(vote, 1); }
// A lane that is not taking part yields junk, as it may on hardware.
template <class T>
T read_lane(T value, int source) {
  Meeting m = meet(bits(value));
  source &= WAVE - 1;
  uint64_t raw = (m.active >> source & 1) ? m.value[source] : 0x0badf00d;
  memcpy(&value, &raw, sizeof value);
  return value;
}
inline int group_start(int width) { return lane() & ~(width - 1); }
template <class T>
T shfl(T v, int source, int width) {
  return read_lane(v, group_start(width) + (source & (width - 1)));
}
template <class T>
T shfl_up(T v, int delta, int width) {
  int source = int(lane()) - delta;
  return read_lane(v, source < group_start(width) ? lane() : source);
}
template <class T>
T shfl_down(T v, int delta, int width) {
  int source = lane() + delta;
  return read_lane(v, source >= group_start(width) + width ? lane() : source);
}
template <class T>
T shfl_xor(T v, int flip, int width) {
  int source = lane() ^ flip;
  return read_lane(v, source >= group_start(width) + width ? lane() : source);
}

#ifdef WAVE_HIP
using Ballot = Mask;
// AMD wants 64 bits, naming exactly the active lanes that pass the same mask.
template <class M>
Mask checked(M given) {
  static_assert(std::is_integral<M>::value && sizeof(M) == 8, "HIP lane masks are 64 bits wide");
  Mask mask = WAVE == 32 ? given & 0xffffffffull : given;
  if (lanes_holding(mask, mask) != mask) trap("a mask differs from the lanes that pass it");
  return mask;
}
#else
using Ballot = unsigned;
inline Mask checked(unsigned given) { return given; }
#endif
}  // namespace wave

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __shared__ static
#define __launch_bounds__(...)

// Not a constant expression, as in CUDA and ROCm 7.
static int warpSize = WAVE;

#define WAVE_SYNC_SHUFFLE(name)                                       \
  template <class M, class T>                                         \
  T __##name##_sync(M mask, T value, int operand, int width = WAVE) { \
    wave::checked(mask);                                              \
    return wave::name(value, operand, width);                         \
  }
WAVE_SYNC_SHUFFLE(shfl) WAVE_SYNC_SHUFFLE(shfl_up) WAVE_SYNC_SHUFFLE(shfl_down) WAVE_SYNC_SHUFFLE(shfl_xor)

template <class M>
wave::Ballot __ballot_sync(M mask, int vote) {
  wave::Mask members = wave::checked(mask);
  return wave::ballot(vote) & members;
}
template <class M>
int __any_sync(M mask, int vote) { return __ballot_sync(mask, vote) != 0; }
template <class M>
int __all_sync(M mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
template <class M, class T>
wave::Ballot __match_any_sync(M mask, T value) {
  wave::Mask members = wave::checked(mask);
  return wave::lanes_holding(wave::bits(value), wave::bits(value)) & members;
}
template <class M, class T>
wave::Ballot __match_all_sync(M mask, T value, int* all_same) {
  wave::Mask members = __ballot_sync(mask, 1);
  *all_same = __match_any_sync(mask, value) == members;
  return *all_same ? mask : 0;
}

#define WAVE_REDUCTION(name, combined)                                \
  template <class M, class T>                                         \
  T __reduce_##name##_sync(M mask, T a) {                             \
    wave::Mask members = wave::checked(mask);                         \
    wave::Meeting m = wave::meet(wave::bits(a));                      \
    for (unsigned i = 0; i < WAVE; i++)                               \
      if (T b = m.value[i]; (members & m.active) >> i & 1)            \
        if (i != wave::lane()) a = combined;                          \
    return a;                                                         \
  }
WAVE_REDUCTION(add, a + b) WAVE_REDUCTION(min, std::min(a, b)) WAVE_REDUCTION(max, std::max(a, b))
WAVE_REDUCTION(and, a & b) WAVE_REDUCTION(or, a | b) WAVE_REDUCTION(xor, a ^ b)

inline wave::Ballot __activemask() { return wave::ballot(true); }
inline void __syncwarp() { wave::meet(0); }
template <class M>
void __syncwarp(M mask) { wave::checked(mask), wave::meet(0); }
inline void __syncthreads() { wave::barrier(); }
inline void __threadfence_block() {}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int atomicAdd(int* at, int n) { return (*at += n) - n; }
inline int atomicMax(int* at, int n) { return std::exchange(*at, std::max(*at, n)); }
using std::max;
using std::min;

#ifdef WAVE_HIP
#define WAVE_SHUFFLE(name)                                               \
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>  \
  T __##name(T value, int operand, int width = WAVE) {                   \
    return wave::name(value, operand, width);                            \
  }
WAVE_SHUFFLE(shfl) WAVE_SHUFFLE(shfl_up) WAVE_SHUFFLE(shfl_down) WAVE_SHUFFLE(shfl_xor)
inline wave::Mask __ballot(int vote) { return wave::ballot(vote); }
inline int __any(int vote) { return wave::ballot(vote) != 0; }
inline int __all(int vote) { return wave::ballot(!vote) == 0; }
template <class T>
wave::Mask __match_any(T value) { return wave::lanes_holding(wave::bits(value), wave::bits(value)); }
inline unsigned __lane_id() { return wave::lane(); }
inline uint64_t __lanemask_lt() { return (1ull << wave::lane()) - 1; }
inline unsigned __builtin_amdgcn_wavefrontsize() { return WAVE; }
inline void __builtin_amdgcn_wave_barrier() { wave::meet(0); }
#define __builtin_amdgcn_fence(...) ((void)0)
#define WAVE_API(name) hip##name
#define WAVE_PROPERTIES hipDeviceProp_t
enum { hipDeviceAttributeWarpSize };
#else
#define WAVE_API(name) cuda##name
#define WAVE_PROPERTIES cudaDeviceProp
enum { cudaDevAttrWarpSize };
#endif

// CUB's reduction, which takes the hardware's width unless it is given one.
#ifdef WAVE_HIP
namespace hipcub {
#else
namespace cub {
#endif
template <class T, int Lanes = WAVE>
struct WarpReduce {
  struct TempStorage {};
  explicit WarpReduce(TempStorage&) {}
  T Sum(T value) {
    for (int step = Lanes / 2; step > 0; step /= 2) value += wave::shfl_down(value, step, Lanes);
    return value;
  }
};
}

enum WAVE_API(Error_t) { WAVE_API(Success) };
struct WAVE_PROPERTIES { int warpSize; };
inline WAVE_API(Error_t) WAVE_API(GetDevice)(int* device) { return *device = 0, WAVE_API(Success); }
inline WAVE_API(Error_t) WAVE_API(DeviceGetAttribute)(int* value, int, int) { return *value = WAVE, WAVE_API(Success); }
inline WAVE_API(Error_t) WAVE_API(GetDeviceProperties)(WAVE_PROPERTIES* p, int) { return p->warpSize = WAVE, WAVE_API(Success); }
