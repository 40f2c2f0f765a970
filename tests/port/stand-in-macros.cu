// The stand-ins that only give one of HIP's or clang's functions another name.
__global__ void __maxnreg__(64) count(const __grid_constant__ unsigned limit, unsigned* at, long long* wide) {
  atomicAdd_block(at, 1u), atomicSub_block(at, 1u), atomicExch_block(at, 1u), atomicCAS_block(at, 1u, 2u);
  atomicAnd_block(at, 1u), atomicOr_block(at, 1u), atomicXor_block(at, 1u);
  atomicMin_block(at, 1u), atomicMax_block(at, 1u), atomicInc_block(at, limit), atomicDec_block(at, limit);
  atomicInc_system(at, limit), atomicDec_system(at, limit);
  at[1] = umin(at[1], umax(at[2], limit)) + __fmaf_ieee_rn(at[3], 2, 1);
  wide[0] = llmin(wide[0], llmax(wide[1], 0)) + ullmin(wide[2], ullmax(wide[3], 1));
  if (limit == 0) __trap();
  if (limit == 1) __brkpt();
}

void CUDART_CB done(void*) {}

static_assert(cudaGraphicsMapFlagsNone == 0 && cudaGraphicsMapFlagsReadOnly == 1 && cudaGraphicsMapFlagsWriteDiscard == 2, "");
