// Shuffles, votes and warp syncs whose masks do not match the lanes that call them.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "cases.h"

TWINS(mask_names_idle_lanes) {
  int value = in[threadIdx.x];
  if (threadIdx.x % 32 < 16)
    value = __shfl_xor_sync(fixed ? 0xffff : 0xffffffff, value, 1);  // <- wrong_mask: names lanes 16-31
  out[global_thread()] = value;
}

TWINS(mask_leaves_out_callers) {
  const int value = in[threadIdx.x];
  out[global_thread()] = __shfl_down_sync(fixed ? 0xffffffff : 0xffff, value, 1);  // <- wrong_mask: 0x0000ffff leaves
}

TWINS(vote_leaves_out_callers) {
  const bool odd = in[threadIdx.x] % 2 != 0;
  if (odd) out[global_thread()] = __ballot_sync(fixed ? 0xaaaaaaaa : 0xaaaa, in[3]);  // <- wrong_mask: leaves out
}

TWINS(sync_leaves_out_callers) {
  out[global_thread()] = 1;
  __syncwarp(fixed ? 0xffffffff : 0xffff);  // <- wrong_mask: lanes 16-31
  fresh[global_thread()] = 2;
}

TWINS(vote_in_uneven_loop) {
  int count = 0;
  for (int i = threadIdx.x; i < in[fixed ? 128 : 100]; i += blockDim.x)
    count += __popc(__ballot_sync(0xffffffff, in[i] % 3 == 0));  // <- wrong_mask: which went round it
  out[global_thread()] = count;
}

TWINS(shuffle_from_exited_lanes) {
  if (!fixed && threadIdx.x >= in[20]) return;
  int sum = threadIdx.x < in[20] ? in[threadIdx.x] : 0;
  for (int step = 16; step > 0; step /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, step);  // <- wrong_mask: reads a lane that takes no part
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

CORRECT(vote_after_early_return) {
  if (threadIdx.x >= in[50]) return;
  out[global_thread()] = __ballot_sync(0xffffffff, in[threadIdx.x] % 2) + __shfl_sync(0xffffffff, in[threadIdx.x], 0);
}

CORRECT(mask_from_a_ballot) {
  const unsigned mask = __ballot_sync(0xffffffff, threadIdx.x < in[50]);
  int sum = in[threadIdx.x];
  if (threadIdx.x < in[50]) {
    for (int step = 16; step > 0; step /= 2) {
      const int above = __shfl_down_sync(mask, sum, step);
      if (threadIdx.x + step < in[50]) sum += above;
    }
  }
  out[global_thread()] = sum;
}

CORRECT(shuffles_on_both_sides) {
  int value = in[threadIdx.x];
  if (value % 2 == 0) {
    value += __shfl_xor_sync(0xffffffff, value, 1);
  } else {
    value *= __shfl_xor_sync(0xffffffff, value + 1, 1);
  }
  out[global_thread()] = value;
}

CORRECT(groups_within_a_warp) {
  namespace cg = cooperative_groups;
  __shared__ int tile[64];
  const auto eight = cg::tiled_partition<8>(cg::this_thread_block());
  tile[threadIdx.x] = eight.shfl_xor(in[threadIdx.x], 1);
  eight.sync();
  int value = cg::reduce(eight, tile[threadIdx.x ^ 7], cg::plus<int>());
  if (in[threadIdx.x] % 3 == 0) value += cg::reduce(cg::coalesced_threads(), value, cg::greater<int>());
  out[global_thread()] = value;
}
