// Tests a kernel that sums the numbers below COUNT: ./sum_test COUNT
#include <cstdio>
#include <cstdlib>

__global__ void sum(const int* values, int count, int* total) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  int value = index < count ? values[index] : 0;
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

int main(int argc, char** argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 1000;
  int* values = nullptr;
  int* total = nullptr;
  if (cudaMallocManaged(&values, count * sizeof(int)) != cudaSuccess) return 1;
  if (cudaMallocManaged(&total, sizeof(int)) != cudaSuccess) return 1;
  for (int index = 0; index < count; ++index) values[index] = index;
  *total = 0;

  sum<<<(count + 255) / 256, 256>>>(values, count, total);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s, sum %d\n", cudaGetErrorString(status), *total);
  return status == cudaSuccess && *total == count * (count - 1) / 2 ? 0 : 1;
}
