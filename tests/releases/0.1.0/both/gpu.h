// Gives CUDA's names to HIP. hiplint wrote this file, and adds to it. So may you.
#ifndef HIPLINT_GPU_H
#define HIPLINT_GPU_H

#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)
#include <hip/hip_runtime.h>
#define cudaFree hipFree
#else
#include <cuda_runtime.h>
#endif

#endif
