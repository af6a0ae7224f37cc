// A moving average, whose blocks fetch their tile and its halo with cuda::memcpy_async.
#include <cooperative_groups.h>

#include <cuda/barrier>

#include "../workload.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int tile_size = 1024;
constexpr int window = 8;

__global__ void moving_average(const float* in, float* out) {
  __shared__ alignas(16) float tile[tile_size + window];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  block.sync();
  cuda::memcpy_async(block, tile, in + blockIdx.x * tile_size, cuda::aligned_size_t<16>(sizeof tile), barrier);
  barrier.arrive_and_wait();
  for (int i = threadIdx.x; i < tile_size; i += blockDim.x) {
    float sum = 0;
    for (int j = 0; j < window; ++j) sum += tile[i + j];
    out[blockIdx.x * tile_size + i] = sum / window;
  }
}

int main(int argc, char** argv) {
  const int blocks = is_large(argc, argv) ? 4000 : 100;
  const int n = blocks * tile_size;
  float* out = device_zeros<float>(n);
  moving_average<<<blocks, 256>>>(to_device(random_floats(n + window, 1)), out);
  print_exact("out", to_host(out, n));
}
