// It uses a name that it never declares.
__global__ void column_sums(const int* matrix, int* sums, int rows, int columns) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread < columns) sums[thread] = total;
}
