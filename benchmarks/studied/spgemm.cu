// Squares a sparse integer matrix: a warp gathers a row of the product in a hash table in shared memory, and leaves
// the row's length and a checksum.
#include "../workload.h"

constexpr int kWarps = 4;
constexpr int kSlots = 512;  // more than a row of the product can have

__global__ void square(const int* starts, const int* columns, const int* values, int2* summaries, int n) {
  __shared__ int keys[kWarps][kSlots], sums[kWarps][kSlots];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, row = blockIdx.x * kWarps + warp;
  if (row >= n) return;
  for (int slot = lane; slot < kSlots; slot += 32) keys[warp][slot] = -1, sums[warp][slot] = 0;
  __syncwarp();
  for (int a = starts[row] + lane / 8; a < starts[row + 1]; a += 4) {
    const int middle = columns[a], factor = values[a];
    for (int b = starts[middle] + lane % 8; b < starts[middle + 1]; b += 8) {
      const int column = columns[b];
      int slot = column * 107 % kSlots;
      for (int old; (old = atomicCAS(&keys[warp][slot], -1, column)) != -1 && old != column;)
        slot = (slot + 1) % kSlots;
      atomicAdd(&sums[warp][slot], factor * values[b]);
    }
  }
  __syncwarp();
  int length = 0, checksum = 0;
  for (int slot = lane; slot < kSlots; slot += 32) {
    length += keys[warp][slot] >= 0;
    checksum ^= keys[warp][slot] * sums[warp][slot];
  }
  length = __reduce_add_sync(~0u, length);
  checksum = __reduce_xor_sync(~0u, checksum);
  if (lane == 0) summaries[row] = {length, checksum};
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 12'000 : 200;
  std::vector<int> row_starts(n + 1);
  Random random(1);
  for (int row = 0; row < n; ++row) row_starts[row + 1] = row_starts[row] + 3 + random.below(16);
  int* starts = to_device(row_starts);
  int* columns = to_device(random_ints(row_starts[n], 2, n));
  int* values = to_device(random_ints(row_starts[n], 3, 10));
  int2* summaries = device_zeros<int2>(n);
  square<<<(n + kWarps - 1) / kWarps, kWarps * 32>>>(starts, columns, values, summaries, n);
  print_exact("summaries", to_host(summaries, n));
}
