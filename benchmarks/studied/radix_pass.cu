// One stable pass of a radix sort on 4 bits: each warp counts its keys' digits, and later places them by matching.
#include <utility>

#include "../workload.h"

constexpr int kDigits = 16;
constexpr int kChunk = 512;  // keys of a warp
constexpr int kWarps = 8;

__global__ void count_digits(const unsigned* keys, int* counts, int chunks) {
  __shared__ int bins[kWarps][kDigits];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, chunk = blockIdx.x * kWarps + warp;
  if (lane < kDigits) bins[warp][lane] = 0;
  __syncwarp();
  for (int i = lane; i < kChunk; i += 32) atomicAdd(&bins[warp][keys[chunk * kChunk + i] % kDigits], 1);
  __syncwarp();
  if (lane < kDigits) counts[lane * chunks + chunk] = bins[warp][lane];
}

__global__ void place_keys(const unsigned* keys, const int* starts, unsigned* out, int chunks) {
  __shared__ int next[kWarps][kDigits];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, chunk = blockIdx.x * kWarps + warp;
  if (lane < kDigits) next[warp][lane] = starts[lane * chunks + chunk];
  for (int i = lane; i < kChunk; i += 32) {
    __syncwarp();
    const unsigned key = keys[chunk * kChunk + i], digit = key % kDigits;
    unsigned peers = ~0u;
    for (int bit = 1; bit < kDigits; bit *= 2) peers &= __ballot_sync(~0u, key & bit) ^ (key & bit ? 0 : ~0u);
    const int rank = __popc(peers & ((1u << lane) - 1)), place = next[warp][digit] + rank;
    out[place] = key;
    __syncwarp();
    if (rank == 0) next[warp][digit] = place + __popc(peers);
  }
}

int main(int argc, char** argv) {
  const int chunks = is_large(argc, argv) ? 6400 : 128, n = chunks * kChunk;
  unsigned* keys = to_device(random_ints<unsigned>(n, 1, 1u << 31));
  int* counts = device_zeros<int>(kDigits * chunks);
  unsigned* out = device_zeros<unsigned>(n);
  count_digits<<<chunks / kWarps, kWarps * 32>>>(keys, counts, chunks);
  std::vector<int> starts = to_host(counts, kDigits * chunks);
  int total = 0;
  for (int& start : starts) total += std::exchange(start, total);
  place_keys<<<chunks / kWarps, kWarps * 32>>>(keys, to_device(starts), out, chunks);
  print_exact("keys", to_host(out, n));
}
