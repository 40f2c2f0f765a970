#include <cuda_runtime.h>

void release(void* buffer) { cudaFree(buffer); }
