// The loads and atomics that HIP and clang have, as far as the stand-ins build on them.
#pragma once
inline int __ldg(const int* from) { return *from; }
inline float atomicAdd(float* at, float value) { return std::exchange(*at, *at + value); }
#define __builtin_nontemporal_load(from) (*(from))
#define __builtin_nontemporal_store(value, to) (*(to) = (value))
#define __hip_atomic_load(at, order, scope) (*(at))
// The lanes meet first, so that all have read the old value before one of them replaces it.
#define __hip_atomic_compare_exchange_strong(at, seen, value, order, failure_order, scope) \
  (wave::meet(0), __atomic_compare_exchange_n(at, seen, value, false, order, failure_order))
