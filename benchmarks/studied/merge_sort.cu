// The first stages of a merge sort: each key finds its place by searching the neighbouring run, within a tile in
// shared memory, and then across tiles.
#include "../workload.h"

constexpr int kTile = 256;

// Where the key at `index` goes when runs of `length` are merged in pairs.
__device__ int merged_place(const int* keys, int index, int length) {
  const int key = keys[index], first = index & -length;
  const bool second = index & length;
  const int* other = keys + (first ^ length);
  int before = 0;
  for (int step = length; step > 0; step /= 2) {
    const int probe = min(before + step, length);
    if (other[probe - 1] < key + second) before = probe;
  }
  return (first & ~length) + index - first + before;
}

__global__ void sort_tiles(int* keys) {
  __shared__ int tile[kTile];
  tile[threadIdx.x] = keys[blockIdx.x * kTile + threadIdx.x];
  for (int length = 1; length < kTile; length *= 2) {
    __syncthreads();
    const int key = tile[threadIdx.x], place = merged_place(tile, threadIdx.x, length);
    __syncthreads();
    tile[place] = key;
  }
  __syncthreads();
  keys[blockIdx.x * kTile + threadIdx.x] = tile[threadIdx.x];
}

__global__ void merge_runs(const int* in, int* out, int length) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  out[merged_place(in, index, length)] = in[index];
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 400 * 1024 : 4096;
  int* keys = to_device(random_ints(n, 1, 1 << 30));
  int* merged = device_zeros<int>(n);
  sort_tiles<<<n / kTile, kTile>>>(keys);
  merge_runs<<<n / 128, 128>>>(keys, merged, kTile);
  print_exact("merged", to_host(merged, n));
}
