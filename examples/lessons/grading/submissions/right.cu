// Right, and about as fast as the solution, though it shares out the rows in another way.
__global__ void column_sums(const int* matrix, int* sums, int rows, int columns) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int threads_per_column = gridDim.x * blockDim.x / columns;
  const int column = thread % columns;
  int sum = 0;
  for (int row = thread / columns; row < rows; row += threads_per_column) sum += matrix[row * columns + column];
  atomicAdd(&sums[column], sum);
}
