// Gathers random rows of a table. Each lane of one warp copies a row in bulk, and the block scales them.
#include <cuda/barrier>

#include "../workload.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int row_size = 64;
constexpr int rows = 32;  // for each block

__global__ void gather_rows(const float* table, const int* chosen, float* out) {
  __shared__ alignas(16) float tile[rows * row_size];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  if (threadIdx.x < rows) {
    cuda::memcpy_async(tile + threadIdx.x * row_size, table + chosen[blockIdx.x * rows + threadIdx.x] * row_size,
                       cuda::aligned_size_t<16>(row_size * sizeof(float)), barrier);
  }
  barrier.arrive_and_wait();
  for (int i = threadIdx.x; i < rows * row_size; i += blockDim.x) out[blockIdx.x * rows * row_size + i] = 2 * tile[i];
}

int main(int argc, char** argv) {
  const int blocks = is_large(argc, argv) ? 2400 : 60;
  const int table_rows = blocks * 50;
  const int n = blocks * rows * row_size;
  float* out = device_zeros<float>(n);
  gather_rows<<<blocks, 128>>>(to_device(random_floats(size_t{row_size} * table_rows, 1)),
                               to_device(random_ints(blocks * rows, 2, table_rows)), out);
  print_exact("out", to_host(out, n));
}
