// Collectives see only their own group, whether a wave holds one group or many.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cstring>

#include "expect.h"

namespace cg = cooperative_groups;

struct Best {
  double value;
  int place;
};
struct Better {
  __device__ Best operator()(Best a, Best b) const {
    return a.value > b.value || (a.value == b.value && a.place < b.place) ? a : b;
  }
};

// The group holds those threads from `first` to `end` that `is_member` takes.
template <class Group, class IsMember>
__device__ void collect(const Group& group, const int* in, int* out, int first, int end, IsMember is_member) {
  const int me = threadIdx.x, mine = in[me];
  int sum = 0, least = 1 << 30, most = -1, all = -1, any = 0, odd = 0, before = 0, most_before = 0, place = 0, leader = -1;
  for (int at = first; at < end; at++) {
    if (!is_member(at)) continue;
    if (leader < 0) leader = at;
    if (in[at] > most) most = in[at], place = at;
    if (in[at] < least) least = in[at];
    if (at < me) before += in[at], most_before = most;
    sum += in[at], all &= in[at] | 0x3f0, any |= in[at] & 0x201, odd ^= in[at];
  }
  EXPECT(cg::reduce(group, mine, cg::plus<int>()) == sum);
  EXPECT(cg::reduce(group, float(mine), cg::less<float>()) == least);
  EXPECT(cg::reduce(group, mine, cg::greater<int>()) == most);
  EXPECT(cg::reduce(group, mine | 0x3f0, cg::bit_and<int>()) == all);
  EXPECT(cg::reduce(group, mine & 0x201, cg::bit_or<int>()) == any);
  EXPECT(cg::reduce(group, mine, cg::bit_xor<int>()) == odd);
  EXPECT(cg::reduce(group, Best{double(mine), me}, Better()).place == place);
  EXPECT(cg::inclusive_scan(group, mine) == before + mine);
  EXPECT(cg::inclusive_scan(group, mine, cg::greater<int>()) == (mine > most_before ? mine : most_before));
  EXPECT(cg::exclusive_scan(group, double(mine)) == before);
  EXPECT(cg::exclusive_scan(group, mine, cg::greater<int>()) == most_before);

  // CUDA may choose any one thread.
  int calls = 0;
  cg::invoke_one(group, [&](int step) { calls += step; }, 1);
  EXPECT(cg::reduce(group, calls, cg::plus<int>()) == 1);
  const long long chosen = cg::invoke_one_broadcast(group, [&] { return me + (1ll << 40); }) - (1ll << 40);
  EXPECT(chosen >= leader && chosen < end && cg::reduce(group, int(chosen == me), cg::plus<int>()) == 1);
}

template <unsigned Size>
__device__ void tiles(const int* in, int* out) {
  const auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
  const int first = threadIdx.x / Size * Size;
  EXPECT(tile.num_threads() == Size);
  collect(tile, in, out, first, first + Size, [](int) { return true; });
// ROCm 6.2 has no `binary_partition`.
#if !defined(HIP_VERSION) || HIP_VERSION >= 60400000
  const bool side = in[threadIdx.x] % 3 == 0;
  collect(cg::binary_partition(tile, side), in, out, first, first + Size, [&](int at) { return (in[at] % 3 == 0) == side; });
#endif
}

__global__ void kernel(const int* in, int* out) {
  tiles<32>(in, out), tiles<8>(in, out), tiles<1>(in, out);

  const cg::thread_block block = cg::this_thread_block();
  const auto grid = cg::this_grid();
  EXPECT(block.num_threads() == 128 && block.dim_threads().x == 128);
  EXPECT(grid.num_blocks() == 6 && grid.dim_blocks().y == 3 && grid.block_index().y == blockIdx.y);
  EXPECT(cg::this_grid().block_rank() == 2 * blockIdx.y + blockIdx.x);

  __shared__ int copy[300];
  const int me = threadIdx.x;
  for (int at = me; at < 300; at += 128) copy[at] = -1;
  block.sync();
  cg::memcpy_async(block, copy, in, 200 * sizeof(int) + 2);
  cg::wait(block);
  EXPECT(copy[me] == in[me] && copy[199] == in[199] && copy[200] == (in[200] | ~0xffff) && copy[201] == -1);
  block.sync();
  cg::memcpy_async(block, copy, 250, in + 1, 280);
  cg::wait_prior<0>(block);
  EXPECT(copy[me + 122] == in[me + 123] && copy[250] == -1);
}

void run(const int* in, int* out, int n) { kernel<<<dim3(2, 3), 128>>>(in, out); }
