// The 8 nearest of many 64-byte descriptors to each query: byte dot products, an insertion list in each lane's
// registers, and a merge across the warp.
#include "../workload.h"

constexpr int kVectors = 4;  // of 16 bytes, in a descriptor
constexpr int kNearest = 8;
constexpr int kIndexBits = 11;

__device__ unsigned add_squares(unsigned a, unsigned b, unsigned sum) {
  const unsigned difference = __vabsdiffu4(a, b);
  return __dp4a(difference, difference, sum);
}

// A result is a distance above an index.
__global__ void find_nearest(const uint4* queries, const uint4* points, unsigned* results, int n) {
  const int query = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  uint4 mine[kVectors];
  unsigned best[kNearest];
  for (int v = 0; v < kVectors; ++v) mine[v] = queries[query * kVectors + v];
  for (unsigned& each : best) each = ~0u;
  for (int point = lane; point < n; point += 32) {
    unsigned distance = 0;
    for (int v = 0; v < kVectors; ++v) {
      const uint4 other = points[point * kVectors + v];
      distance = add_squares(mine[v].x, other.x, add_squares(mine[v].y, other.y, distance));
      distance = add_squares(mine[v].z, other.z, add_squares(mine[v].w, other.w, distance));
    }
    unsigned candidate = distance << kIndexBits | point;
    if (candidate > best[kNearest - 1]) continue;
    for (unsigned& each : best) {
      const unsigned lesser = min(each, candidate);
      candidate = max(each, candidate);
      each = lesser;
    }
  }
  for (int k = 0; k < kNearest; ++k) {
    const unsigned least = __reduce_min_sync(~0u, best[0]);
    if (best[0] != least) continue;
    results[query * kNearest + k] = least;
    for (int i = 0; i < kNearest; ++i) best[i] = i + 1 < kNearest ? best[i + 1] : ~0u;
  }
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int count = large ? 2048 : 96, n = large ? 1 << kIndexBits : 512;
  auto* queries = reinterpret_cast<uint4*>(to_device(random_ints<uint8_t>(count * kVectors * 16, 1, 128)));
  auto* points = reinterpret_cast<uint4*>(to_device(random_ints<uint8_t>(n * kVectors * 16, 2, 128)));
  unsigned* results = device_zeros<unsigned>(count * kNearest);
  find_nearest<<<count / 8, 256>>>(queries, points, results, n);
  print_exact("nearest", to_host(results, count * kNearest));
}
