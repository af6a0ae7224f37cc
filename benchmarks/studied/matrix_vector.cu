// A matrix times a vector, and then its transpose times the result, a thread for each output: one walks along a row,
// and the other down a column.
#include "../workload.h"

__global__ void times_matrix(const float* matrix, const float* x, float* y, int rows, int cols) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int col = 0; col < cols; ++col) sum += matrix[row * cols + col] * x[col];
  y[row] = sum;
}

__global__ void times_transpose(const float* matrix, const float* y, float* z, int rows, int cols) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= cols) return;
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += matrix[row * cols + col] * y[row];
  z[col] = sum;
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int rows = large ? 4000 : 700, cols = large ? 3000 : 600;
  float* matrix = to_device(random_floats(rows * cols, 1));
  float* x = to_device(random_floats(cols, 2));
  float* y = device_zeros<float>(rows);
  float* z = device_zeros<float>(cols);
  times_matrix<<<(rows + 63) / 64, 64>>>(matrix, x, y, rows, cols);
  times_transpose<<<(cols + 63) / 64, 64>>>(matrix, y, z, rows, cols);
  print_close("product", to_host(z, cols));
}
