// An 8-bit integer matrix product on tensor cores: 64 x 64 tiles through shared memory, 32 x 32 for each warp.
#include <mma.h>

#include "../workload.h"

using namespace nvcuda;
constexpr int kTile = 64;

// `b` is stored by columns.
__global__ void multiply(const signed char* a, const signed char* b, int* c, int n, int depth) {
  __shared__ __align__(32) int4 a_tile[kTile / 16][kTile], b_tile[kTile / 16][kTile];
  const int warp = threadIdx.x / 32, row = blockIdx.y * kTile, col = blockIdx.x * kTile;
  const int warp_row = warp / 2 * 32, warp_col = warp % 2 * 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, signed char, wmma::row_major> left[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, signed char, wmma::col_major> right[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, int> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int first = 0; first < depth; first += kTile) {
    for (int i = threadIdx.x; i < 4 * kTile; i += 128) {
      a_tile[i % 4][i / 4] = *reinterpret_cast<const int4*>(a + (row + i / 4) * depth + first + i % 4 * 16);
      b_tile[i % 4][i / 4] = *reinterpret_cast<const int4*>(b + (col + i / 4) * depth + first + i % 4 * 16);
    }
    __syncthreads();
    for (int k = 0; k < 4; ++k) {
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(left[i], reinterpret_cast<signed char*>(&a_tile[k][warp_row + 16 * i]), 16);
        wmma::load_matrix_sync(right[i], reinterpret_cast<signed char*>(&b_tile[k][warp_col + 16 * i]), 16);
      }
      for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) {
    int* corner = c + (row + warp_row + i / 2 * 16) * n + col + warp_col + i % 2 * 16;
    wmma::store_matrix_sync(corner, sums[i], n, wmma::mem_row_major);
  }
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 1536 : 384, depth = large ? 1024 : 384;
  signed char* a = to_device(random_ints<signed char>(n * depth, 1, 256));
  signed char* b = to_device(random_ints<signed char>(n * depth, 2, 256));
  int* c = device_zeros<int>(n * n);
  multiply<<<dim3(n / kTile, n / kTile), 128>>>(a, b, c, n, depth);
  print_exact("product", to_host(c, n * n));
}
