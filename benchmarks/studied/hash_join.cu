// Joins two tables through an open-addressing hash table: compare-and-swap to build it, linear probing to search it.
#include "../workload.h"

__device__ uint32_t first_slot(uint32_t key, uint32_t mask) {
  key *= 0x9e3779b1u;
  return (key ^ key >> 15) * 0x85ebca6bu >> 8 & mask;
}

// Keys are distinct, and not zero.
__global__ void build(const uint32_t* keys, uint2* table, uint32_t mask, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  const uint32_t key = keys[row];
  uint32_t slot = first_slot(key, mask);
  while (atomicCAS(&table[slot].x, 0, key) != 0) slot = (slot + 1) & mask;
  table[slot].y = row;
}

__global__ void search(const uint32_t* keys, const uint2* table, int* matches, uint32_t mask, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  const uint32_t key = keys[row];
  for (uint32_t slot = first_slot(key, mask);; slot = (slot + 1) & mask) {
    const uint2 entry = table[slot];
    if (entry.x == 0 || entry.x == key) {
      matches[row] = entry.x ? static_cast<int>(entry.y) : -1;
      return;
    }
  }
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int slots = large ? 1 << 20 : 1 << 15, rows = slots * 2 / 5, lookups = large ? 1'200'000 : 30'000;
  std::vector<uint32_t> distinct = random_ints<uint32_t>(rows, 1, 2);
  for (int row = 0; row < rows; ++row) distinct[row] += 2 * row + 1;
  uint32_t* keys = to_device(distinct);
  uint32_t* wanted = to_device(random_ints<uint32_t>(lookups, 2, 2 * rows));
  uint2* table = device_zeros<uint2>(slots);
  int* matches = device_zeros<int>(lookups);
  build<<<(rows + 255) / 256, 256>>>(keys, table, slots - 1, rows);
  search<<<(lookups + 255) / 256, 256>>>(wanted, table, matches, slots - 1, lookups);
  print_exact("matches", to_host(matches, lookups));
}
