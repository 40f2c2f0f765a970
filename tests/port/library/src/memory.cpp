#include <cuda_runtime_api.h>

#include "grid/check.h"

void* reserve(size_t bytes) {
  void* block = nullptr;
#if CUDART_VERSION >= 11020
  return succeeded(cudaMallocAsync(&block, bytes, nullptr)) ? block : nullptr;
#else
  return succeeded(cudaMalloc(&block, bytes)) ? block : nullptr;
#endif
}
