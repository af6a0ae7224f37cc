// Sorts short lists of keys with their values by odd-even transposition in shared memory, a block for each list.
#include "../workload.h"

constexpr int kLength = 128;

__global__ void sort_lists(const float* keys, int* order) {
  __shared__ float list[kLength];
  __shared__ int origins[kLength];
  for (int i = threadIdx.x; i < kLength; i += blockDim.x) list[i] = keys[blockIdx.x * kLength + i], origins[i] = i;
  for (int phase = 0; phase < kLength; ++phase) {
    __syncthreads();
    const int i = 2 * threadIdx.x + phase % 2;
    if (i + 1 >= kLength || list[i] <= list[i + 1]) continue;
    const float key = list[i];
    const int origin = origins[i];
    list[i] = list[i + 1], origins[i] = origins[i + 1];
    list[i + 1] = key, origins[i + 1] = origin;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < kLength; i += blockDim.x) order[blockIdx.x * kLength + i] = origins[i];
}

int main(int argc, char** argv) {
  const int lists = is_large(argc, argv) ? 2000 : 24;
  int* order = device_zeros<int>(lists * kLength);
  sort_lists<<<lists, kLength / 2>>>(to_device(random_floats(lists * kLength, 1)), order);
  print_exact("order", to_host(order, lists * kLength));
}
