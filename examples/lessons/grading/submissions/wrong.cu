// It leaves out the rows that remain when they do not divide by 32.
__global__ void column_sums(const int* matrix, int* sums, int rows, int columns) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = thread % columns, first = thread / columns * (rows / 32);
  int sum = 0;
  for (int row = first; row < first + rows / 32; ++row) sum += matrix[row * columns + column];
  atomicAdd(&sums[column], sum);
}
