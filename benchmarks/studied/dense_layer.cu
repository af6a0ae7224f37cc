// A fully connected layer on tensor cores: fragments straight from global memory, then bias and ReLU through shared.
#include <cuda_fp16.h>
#include <mma.h>

#include "../workload.h"

using namespace nvcuda;
constexpr int kWarps = 4;

// A warp makes 16 rows by 32 outputs.
__global__ void forward(const half* inputs, const half* weights, const float* bias, half* out, int width, int outputs) {
  __shared__ __align__(32) float tiles[kWarps][16 * 32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int row = (blockIdx.y * kWarps + warp) * 16, col = blockIdx.x * 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int k = 0; k < width; k += 16) {
    wmma::load_matrix_sync(a, inputs + row * width + k, width);
    for (int j = 0; j < 2; ++j) {
      wmma::load_matrix_sync(b, weights + (col + 16 * j) * width + k, width);
      wmma::mma_sync(sums[j], a, b, sums[j]);
    }
  }
  for (int j = 0; j < 2; ++j) wmma::store_matrix_sync(tiles[warp] + 16 * j, sums[j], 32, wmma::mem_row_major);
  __syncwarp();
  const float offset = bias[col + lane];
  for (int i = 0; i < 16; ++i) out[(row + i) * outputs + col + lane] = fmaxf(tiles[warp][i * 32 + lane] + offset, 0);
}

half* random_halves(int count, uint64_t seed) {
  const std::vector<float> floats = random_floats(count, seed);
  return to_device(std::vector<half>(floats.begin(), floats.end()));
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int batch = large ? 2048 : 256, width = large ? 784 : 208, outputs = large ? 512 : 256;
  half* inputs = random_halves(batch * width, 1);
  half* weights = random_halves(outputs * width, 2);
  float* bias = to_device(random_floats(outputs, 3));
  half* out = device_zeros<half>(batch * outputs);
  forward<<<dim3(outputs / 32, batch / 16 / kWarps), kWarps * 32>>>(inputs, weights, bias, out, width, outputs);
  const std::vector<half> halves = to_host(out, batch * outputs);
  print_close("activations", std::vector<float>(halves.begin(), halves.end()), 1e-3);
}
