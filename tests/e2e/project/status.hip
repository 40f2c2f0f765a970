#include <hip/hip_runtime.h>

bool is_full(hipError_t status) { return status == cudaErrorMemoryAllocation; }
