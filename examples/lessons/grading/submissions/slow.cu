// Right, but only 1,024 of the threads have work.
__global__ void column_sums(const int* matrix, int* sums, int rows, int columns) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= columns) return;
  int sum = 0;
  for (int row = 0; row < rows; ++row) sum += matrix[row * columns + thread];
  sums[thread] += sum;
}
