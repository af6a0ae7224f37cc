// Each block sums its share of the values by a tree in shared memory. A block's size must be a power of two.
__global__ void block_sums(const int* values, int* sums, int n) {
  extern __shared__ int partial[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[threadIdx.x] = i < n ? values[i] : 0;
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
