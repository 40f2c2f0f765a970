// Includes nothing of CUDA's, and offers its check only where the includer has.
#ifndef GRID_CHECK_H
#define GRID_CHECK_H

#include <cstdio>

#ifdef __DRIVER_TYPES_H__
inline bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) std::puts(cudaGetErrorString(status));
  return status == cudaSuccess;
}
#endif

#endif
