// An iteration of PageRank on a graph with a few popular pages: each page pulls from those that link to it.
#include "../workload.h"

__global__ void share_out(const float* ranks, const int* out_degrees, float* shares, int n) {
  const int page = blockIdx.x * blockDim.x + threadIdx.x;
  if (page < n) shares[page] = ranks[page] / max(out_degrees[page], 1);
}

// Four threads take a page.
__global__ void pull(const int* starts, const int* sources, const float* shares, float* ranks, int n) {
  const int page = (blockIdx.x * blockDim.x + threadIdx.x) / 4, part = threadIdx.x % 4;
  float sum = 0;
  for (int link = starts[page] + part; link < starts[page + 1]; link += 4) sum += shares[sources[link]];
  sum += __shfl_xor_sync(~0u, sum, 1);
  sum += __shfl_xor_sync(~0u, sum, 2);
  if (part == 0) ranks[page] = 0.15f / n + 0.85f * sum;
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 320'000 : 6400;
  std::vector<int> link_starts = {0}, links, degrees(n);
  Random random(1);
  for (int page = 0; page < n; ++page) {
    for (int left = random.below(random.below(50) ? 16 : 120); left > 0; --left) {
      links.push_back(random.below(1 + random.below(n)));
      ++degrees[links.back()];
    }
    link_starts.push_back(links.size());
  }
  float* ranks = to_device(random_floats(n, 2, 0, 1));
  float* shares = device_zeros<float>(n);
  share_out<<<n / 256, 256>>>(ranks, to_device(degrees), shares, n);
  pull<<<4 * n / 256, 256>>>(to_device(link_starts), to_device(links), shares, ranks, n);
  print_close("ranks", to_host(ranks, n));
}
