// Half an iteration of conjugate gradients in double precision, on a banded matrix stored by diagonals.
#include "../workload.h"

constexpr int kThreads = 128;
constexpr int kDiagonals = 7;
__constant__ int kOffsets[kDiagonals] = {-900, -30, -1, 0, 1, 30, 900};

__device__ void add_over_block(double value, double* total) {
  __shared__ double warp_sums[kThreads / 32];
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, warp_sums[0] + warp_sums[1] + warp_sums[2] + warp_sums[3]);
}

__global__ void multiply(const double* diagonals, const double* direction, double* product, double* curvature, int n) {
  const int row = blockIdx.x * kThreads + threadIdx.x;
  double sum = 0;
  for (int d = 0; d < kDiagonals; ++d) {
    const int col = row + kOffsets[d];
    if (col >= 0 && col < n) sum += diagonals[d * n + row] * direction[col];
  }
  product[row] = sum;
  add_over_block(sum * direction[row], curvature);
}

// `scalars` holds the curvature, and takes the residual's squared norm.
__global__ void step(double* x, double* residual, const double* direction, const double* product, double* scalars,
                     double old_norm) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const double length = old_norm / scalars[0];
  x[i] += length * direction[i];
  const double left = residual[i] -= length * product[i];
  add_over_block(left * left, scalars + 1);
}

double* random_doubles(int count, uint64_t seed) {
  const std::vector<float> floats = random_floats(count, seed, 0, 1);
  return to_device(std::vector<double>(floats.begin(), floats.end()));
}

int main(int argc, char** argv) {
  const int blocks = is_large(argc, argv) ? 5000 : 120, n = blocks * kThreads;
  double* diagonals = random_doubles(kDiagonals * n, 1);
  double* direction = random_doubles(n, 2);
  double* residual = random_doubles(n, 2);
  double* x = device_zeros<double>(n);
  double* product = device_zeros<double>(n);
  double* scalars = device_zeros<double>(2);
  multiply<<<blocks, kThreads>>>(diagonals, direction, product, scalars, n);
  step<<<blocks, kThreads>>>(x, residual, direction, product, scalars, n / 3.0);
  print_close("x", to_host(x, n), 1e-9);
  print_close("scalars", to_host(scalars, 2), 1e-9);
}
