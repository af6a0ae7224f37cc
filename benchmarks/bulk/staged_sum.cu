// Sums an array through a pipeline of bulk copies: each block keeps several tiles in flight while it adds up another.
#include <cuda/ptx>

#include "../workload.h"

namespace ptx = cuda::ptx;

constexpr int stages = 4;
constexpr int tile_size = 2048;
constexpr int threads = 256;

__global__ void staged_sum(const int* in, int tiles, int* sums) {
  __shared__ alignas(128) int tile[stages][tile_size];
  __shared__ uint64_t full[stages];
  const auto fetch = [&](int step) {
    if (threadIdx.x != 0 || step >= tiles) return;
    const int stage = step % stages;
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[stage], sizeof tile[0]);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile[stage],
                       in + (step * gridDim.x + blockIdx.x) * tile_size, sizeof tile[0], &full[stage]);
  };
  if (threadIdx.x < stages) ptx::mbarrier_init(&full[threadIdx.x], 1);
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  for (int step = 0; step < stages; ++step) fetch(step);

  int sum = 0;
  for (int step = 0; step < tiles; ++step) {
    while (!ptx::mbarrier_try_wait_parity(&full[step % stages], step / stages % 2)) {
    }
    for (int i = 0; i < tile_size; i += threads) sum += tile[step % stages][i + threadIdx.x];
    __syncthreads();
    fetch(step + stages);
  }
  sums[blockIdx.x * threads + threadIdx.x] = sum;
}

int main(int argc, char** argv) {
  const int blocks = is_large(argc, argv) ? 264 : 40;
  const int tiles = is_large(argc, argv) ? 24 : 6;
  int* sums = device_zeros<int>(blocks * threads);
  staged_sum<<<blocks, threads>>>(to_device(random_ints(size_t{tile_size} * tiles * blocks, 1, 1000)), tiles, sums);
  print_exact("sums", to_host(sums, blocks * threads));
}
