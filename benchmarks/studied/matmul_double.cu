// A matrix times another's transpose in double precision: 32 x 32 tiles, 2 x 2 results for each thread.
#include "../workload.h"

constexpr int kTile = 32;
constexpr int kDepth = 16;

__global__ void multiply(const double* a, const double* b, double* c, int n, int depth) {
  __shared__ double a_tile[kTile][kDepth + 1], b_tile[kTile][kDepth + 1];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * kTile, col = blockIdx.x * kTile;
  double sums[2][2] = {};
  for (int first = 0; first < depth; first += kDepth) {
    for (int i = y; i < kTile; i += 16) {
      a_tile[i][x] = a[(row + i) * depth + first + x];
      b_tile[i][x] = b[(col + i) * depth + first + x];
    }
    __syncthreads();
    for (int k = 0; k < kDepth; ++k) {
      for (int i = 0; i < 4; ++i) sums[i / 2][i % 2] += a_tile[y + i / 2 * 16][k] * b_tile[x + i % 2 * 16][k];
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) c[(row + y + i / 2 * 16) * n + col + x + i % 2 * 16] = sums[i / 2][i % 2];
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int n = large ? 768 : 128, depth = large ? 256 : 80;
  const std::vector<float> noise = random_floats(2 * n * depth, 1);
  double* inputs = to_device(std::vector<double>(noise.begin(), noise.end()));
  double* c = device_zeros<double>(n * n);
  multiply<<<dim3(n / kTile, n / kTile), dim3(16, 16)>>>(inputs, inputs + n * depth, c, n, depth);
  print_close("product", to_host(c, n * n), 1e-10);
}
