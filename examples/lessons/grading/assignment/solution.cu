// The lecturer's solution. It gives the right results, and the time to match.
__global__ void column_sums(const int* matrix, int* sums, int rows, int columns) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = thread % columns, first = thread / columns * 32;
  int sum = 0;
  for (int row = first; row < min(first + 32, rows); ++row) sum += matrix[row * columns + column];
  atomicAdd(&sums[column], sum);
}
