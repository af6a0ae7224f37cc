// Finds many 64-bit keys in a sorted array: dependent loads that are shared at first and scattered at last.
#include "../workload.h"

__global__ void lower_bounds(const uint64_t* sorted, int n, const uint64_t* keys, int* places, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const uint64_t key = keys[i];
  int low = 0, high = n;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[i] = low;
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 2'000'000 : 50'000, count = large ? 400'000 : 16'000;
  std::vector<uint64_t> rising = random_ints<uint64_t>(n, 1, 100);
  for (int i = 1; i < n; ++i) rising[i] += rising[i - 1];
  uint64_t* sorted = to_device(rising);
  uint64_t* keys = to_device(random_ints<uint64_t>(count, 2, rising.back()));
  int* places = device_zeros<int>(count);
  lower_bounds<<<(count + 255) / 256, 256>>>(sorted, n, keys, places, count);
  print_exact("places", to_host(places, count));
}
