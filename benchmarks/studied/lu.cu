// The first steps of a blocked LU factorisation without pivoting, in double precision: a serial diagonal tile,
// triangular solves along its row and column, and a rank-16 update of the rest.
#include "../workload.h"

constexpr int kTile = 16;

__global__ void factor_diagonal(double* matrix, int n, int first) {
  __shared__ double tile[kTile][kTile + 1];
  const int t = threadIdx.x;
  for (int row = 0; row < kTile; ++row) tile[row][t] = matrix[(first + row) * n + first + t];
  __syncthreads();
  for (int pivot = 0; pivot < kTile - 1; ++pivot) {
    if (t > pivot) {
      const double factor = tile[t][pivot] /= tile[pivot][pivot];
      for (int col = pivot + 1; col < kTile; ++col) tile[t][col] -= factor * tile[pivot][col];
    }
    __syncthreads();
  }
  for (int row = 0; row < kTile; ++row) matrix[(first + row) * n + first + t] = tile[row][t];
}

// The first half of a block solves columns to the right of the diagonal tile, and the second half rows below it.
__global__ void solve_border(double* matrix, int n, int first) {
  __shared__ double diagonal[kTile][kTile];
  for (int i = threadIdx.x; i < kTile * kTile; i += blockDim.x) {
    diagonal[i / kTile][i % kTile] = matrix[(first + i / kTile) * n + first + i % kTile];
  }
  __syncthreads();
  const int index = first + (blockIdx.x + 1) * kTile + threadIdx.x % kTile;
  double x[kTile];
  if (threadIdx.x < kTile) {
    for (int i = 0; i < kTile; ++i) x[i] = matrix[(first + i) * n + index];
    for (int i = 0; i < kTile; ++i) {
      for (int j = 0; j < i; ++j) x[i] -= diagonal[i][j] * x[j];
      matrix[(first + i) * n + index] = x[i];
    }
  } else {
    for (int i = 0; i < kTile; ++i) x[i] = matrix[index * n + first + i];
    for (int i = 0; i < kTile; ++i) {
      for (int j = 0; j < i; ++j) x[i] -= diagonal[j][i] * x[j];
      matrix[index * n + first + i] = x[i] /= diagonal[i][i];
    }
  }
}

__global__ void update_rest(double* matrix, int n, int first) {
  __shared__ double left[kTile][kTile], above[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = first + (blockIdx.y + 1) * kTile + y, col = first + (blockIdx.x + 1) * kTile + x;
  left[y][x] = matrix[row * n + first + x];
  above[y][x] = matrix[(first + y) * n + col];
  __syncthreads();
  double sum = 0;
  for (int k = 0; k < kTile; ++k) sum += left[y][k] * above[k][x];
  matrix[row * n + col] -= sum;
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 1280 : 160;
  const std::vector<float> noise = random_floats(n * n, 1);
  std::vector<double> values(noise.begin(), noise.end());
  for (int i = 0; i < n; ++i) values[i * n + i] += 8;
  double* matrix = to_device(values);
  for (int first = 0; first < 2 * kTile; first += kTile) {
    const int rest = (n - first) / kTile - 1;
    factor_diagonal<<<1, kTile>>>(matrix, n, first);
    solve_border<<<rest, 2 * kTile>>>(matrix, n, first);
    update_rest<<<dim3(rest, rest), dim3(kTile, kTile)>>>(matrix, n, first);
  }
  print_close("factors", to_host(matrix, n * n), 1e-8);
}
