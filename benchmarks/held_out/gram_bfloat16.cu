// A matrix times its own transpose on tensor cores, in bfloat16: padded tiles in shared memory, 16 x 64 for each warp.
#include <cuda_bf16.h>
#include <mma.h>

#include "../workload.h"

using namespace nvcuda;
constexpr int kTile = 64, kDepth = 32, kPitch = kDepth + 8;

__global__ void gram(const nv_bfloat16* a, float* c, int n, int depth) {
  __shared__ __align__(32) nv_bfloat16 tiles[2][kTile][kPitch];
  const int warp = threadIdx.x / 32, firsts[2] = {int(blockIdx.y) * kTile, int(blockIdx.x) * kTile};
  wmma::fragment<wmma::matrix_a, 16, 16, 16, nv_bfloat16, wmma::row_major> rows;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, nv_bfloat16, wmma::col_major> cols;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int first = 0; first < depth; first += kDepth) {
    for (int piece = 0; piece < 4; ++piece) {
      const int row = piece % 2 * 32 + threadIdx.x / 4, k = threadIdx.x % 4 * 8;
      *reinterpret_cast<int4*>(&tiles[piece / 2][row][k]) =
          *reinterpret_cast<const int4*>(a + (firsts[piece / 2] + row) * depth + first + k);
    }
    __syncthreads();
    for (int k = 0; k < kDepth; k += 16) {
      wmma::load_matrix_sync(rows, &tiles[0][16 * warp][k], kPitch);
      for (int j = 0; j < 4; ++j) {
        wmma::load_matrix_sync(cols, &tiles[1][16 * j][k], kPitch);
        wmma::mma_sync(sums[j], rows, cols, sums[j]);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < 4; ++j) {
    wmma::store_matrix_sync(c + (firsts[0] + 16 * warp) * n + firsts[1] + 16 * j, sums[j], n, wmma::mem_row_major);
  }
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 1792 : 384, depth = large ? 640 : 320;
  const std::vector<float> noise = random_floats(n * depth, 1);
  float* c = device_zeros<float>(n * n);
  gram<<<dim3(n / kTile, n / kTile), 128>>>(to_device(std::vector<nv_bfloat16>(noise.begin(), noise.end())), c, n,
                                            depth);
  print_close("gram", to_host(c, n * n), 1e-3);
}
