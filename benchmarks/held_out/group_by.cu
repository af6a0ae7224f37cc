// Counts and totals the rows of a table by key, for the rows that pass a filter: a 32-bit and a 64-bit atomic each.
#include "../workload.h"

__global__ void aggregate(const int* keys, const unsigned short* dates, const int* prices, unsigned* counts,
                          unsigned long long* totals, int n) {
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < n; row += gridDim.x * blockDim.x) {
    if (dates[row] < 100 || dates[row] >= 250) continue;
    atomicAdd(&counts[keys[row]], 1);
    atomicAdd(&totals[keys[row]], prices[row]);
  }
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 4'000'000 : 100'000, groups = large ? 50'000 : 10'000;
  int* keys = to_device(random_ints(n, 1, groups));
  unsigned short* dates = to_device(random_ints<unsigned short>(n, 2, 365));
  unsigned* counts = device_zeros<unsigned>(groups);
  unsigned long long* totals = device_zeros<unsigned long long>(groups);
  aggregate<<<large ? 2048 : 128, 256>>>(keys, dates, to_device(random_ints(n, 3, 100'000)), counts, totals, n);
  print_exact("counts", to_host(counts, groups));
  print_exact("totals", to_host(totals, groups));
}
