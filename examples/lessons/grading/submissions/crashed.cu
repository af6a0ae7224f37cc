// It reads past the last row.
__global__ void column_sums(const int* matrix, int* sums, int rows, int columns) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = thread % columns, first = thread / columns * 32;
  for (int row = first; row < first + 32; ++row) atomicAdd(&sums[column], matrix[row * columns + column]);
}
