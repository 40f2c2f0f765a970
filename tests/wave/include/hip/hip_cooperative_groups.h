// Groups with the methods that ROCm 6 gives them, in blocks of one dimension.
#pragma once
namespace cooperative_groups {
struct grid_group {};
inline grid_group this_grid() { return {}; }

struct thread_block {
  static unsigned size() { return blockDim.x; }
  static unsigned thread_rank() { return threadIdx.x; }
  static void sync() { wave::barrier(); }
};
inline thread_block this_thread_block() { return {}; }

template <unsigned Size, class Parent = void>
struct thread_block_tile {
  static unsigned size() { return Size; }
  static unsigned thread_rank() { return threadIdx.x % Size; }
  unsigned shfl(unsigned value, int rank) const { return wave::shfl(value, rank, Size); }
  unsigned shfl_up(unsigned value, unsigned by) const { return wave::shfl_up(value, by, Size); }
  unsigned shfl_xor(unsigned value, unsigned flip) const { return wave::shfl_xor(value, flip, Size); }
};
template <unsigned Size>
thread_block_tile<Size, thread_block> tiled_partition(thread_block) { return {}; }

struct coalesced_group {
  wave::Mask members;
  unsigned size() const { return __popcll(members); }
  unsigned thread_rank() const { return __popcll(members & __lanemask_lt()); }
  unsigned shfl(unsigned value, int rank) const {
    wave::Mask rest = members;
    while (rank-- > 0) rest &= rest - 1;
    return wave::read_lane(value, __builtin_ctzll(rest));
  }
  unsigned shfl_up(unsigned value, unsigned by) const {
    return shfl(value, thread_rank() < by ? thread_rank() : thread_rank() - by);
  }
};
template <unsigned Size, class Parent>
coalesced_group binary_partition(thread_block_tile<Size, Parent>, bool side) {
  const unsigned key = wave::lane() / Size * 2 + side;
  return {wave::lanes_holding(key, key)};
}
}
