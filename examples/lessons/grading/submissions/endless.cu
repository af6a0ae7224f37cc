// The loop advances the wrong variable.
__global__ void column_sums(const int* matrix, int* sums, int rows, int columns) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= columns) return;
  for (int row = 0, i = 0; row < rows; ++i) atomicAdd(&sums[thread], matrix[i % rows * columns + thread]);
}
