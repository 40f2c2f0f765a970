// compile: hip=6.2
// The headers of the small floats and of cooperative groups.
#define N 64
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

namespace cg = cooperative_groups;

__global__ void widen(const __nv_bfloat16* packed, __half* halves, float* wide) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  wide[threadIdx.x % N] = tile.shfl(__bfloat162float(packed[threadIdx.x]), 0);
  halves[threadIdx.x] = __shfl_sync(0xffffffff, halves[threadIdx.x], 0);
}

void start(const __nv_bfloat16* packed, __half* halves, float* wide, cudaStream_t stream) {
  widen<<<1, N, 0, stream>>>(packed, halves, wide);
}
