// Each thread tallies 32 votes for four candidates, and writes down the winner's count.
#include "../lesson.h"

constexpr int threads = 256 * 256;
constexpr int candidates = 4;

// The votes are the digits of a number in base 4.
__host__ __device__ int vote(unsigned long long ballots, int which) { return ballots >> 2 * which & 3; }

// Which count goes up is known only when the kernel runs.
__global__ void indexed_by_data(const unsigned long long* ballots, int* best) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int counts[candidates] = {};
  for (int which = 0; which < 32; ++which) ++counts[vote(ballots[i], which)];
  best[i] = max(max(counts[0], counts[1]), max(counts[2], counts[3]));
}

// It visits all four counts for every vote. Once the loop over `c` is unrolled, each index is a constant.
__global__ void indexed_by_constants(const unsigned long long* ballots, int* best) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int counts[candidates] = {};
  for (int which = 0; which < 32; ++which) {
#pragma unroll
    for (int c = 0; c < candidates; ++c) counts[c] += vote(ballots[i], which) == c;
  }
  best[i] = max(max(counts[0], counts[1]), max(counts[2], counts[3]));
}

int main(int argc, char** argv) {
  const auto ballots_of = [](int i) { return (i + 1) * 0x9e3779b97f4a7c15ULL; };
  DeviceArray<unsigned long long> ballots(threads, ballots_of);
  DeviceArray<int> best(threads);
  const auto kernel = wants_fast(argc, argv) ? indexed_by_constants : indexed_by_data;
  kernel<<<threads / 256, 256>>>(ballots, best);
  best.expect([&](int i) {
    int counts[candidates] = {}, most = 0;
    for (int which = 0; which < 32; ++which) most = max(most, ++counts[vote(ballots_of(i), which)]);
    return most;
  });
}
