// Floyd-Warshall, a launch for each pivot: a row, a column and a conditional store.
#include "warm.h"

__global__ void relax_through(int* distances, int n, int pivot) {
  const int from = blockIdx.y * blockDim.y + threadIdx.y, to = blockIdx.x * blockDim.x + threadIdx.x;
  if (from >= n || to >= n) return;
  const int through = distances[from * n + pivot] + distances[pivot * n + to];
  if (through < distances[from * n + to]) distances[from * n + to] = through;
}

int main(int argc, char** argv) {
  const bool warm = is_warm(argc, argv);
  const int n = warm ? 300 : is_large(argc, argv) ? 1500 : 200, pivots = warm ? 100 : 3;
  int* distances = to_device(random_ints(n * n, 1, 1000));
  const dim3 grid((n + 15) / 16, (n + 15) / 16), block(16, 16);
  run(warm, [&] {
    for (int pivot = 0; pivot < pivots; ++pivot) relax_through<<<grid, block>>>(distances, n, pivot);
  });
  print_exact("distances", to_host(distances, n * n));
}
