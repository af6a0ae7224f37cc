// Computes a table in shared memory, a tile at a time, while a bulk copy writes the tile before to global memory.
#include <cuda/ptx>

#include "../workload.h"

namespace ptx = cuda::ptx;

constexpr int tile_size = 2048;
constexpr int threads = 256;

__global__ void staged_table(int tiles, uint32_t* out) {
  __shared__ alignas(128) uint32_t tile[2][tile_size];
  for (int step = 0; step < tiles; ++step) {
    const uint32_t first = (step * gridDim.x + blockIdx.x) * tile_size;
    for (int i = 0; i < tile_size; i += threads) {
      const uint32_t x = (first + i + threadIdx.x) * 0x9e3779b9U;
      tile[step % 2][i + threadIdx.x] = x ^ x >> 15;
    }
    ptx::fence_proxy_async(ptx::space_shared);
    if (threadIdx.x == 0) ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>{});
    __syncthreads();
    if (threadIdx.x == 0) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + first, tile[step % 2], sizeof tile[0]);
      ptx::cp_async_bulk_commit_group();
    }
  }
  if (threadIdx.x == 0) ptx::cp_async_bulk_wait_group(ptx::n32_t<0>{});
}

int main(int argc, char** argv) {
  const int blocks = is_large(argc, argv) ? 528 : 40;
  const int tiles = is_large(argc, argv) ? 8 : 4;
  const size_t n = size_t{tile_size} * tiles * blocks;
  uint32_t* out = device_zeros<uint32_t>(n);
  staged_table<<<blocks, threads>>>(tiles, out);
  print_exact("table", to_host(out, n));
}
