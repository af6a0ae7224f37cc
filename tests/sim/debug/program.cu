// A program with three kernels, which reads its input and prints between launches.
#include <unistd.h>

#include <cstdio>

__device__ float scale = 0.5f;

__device__ __noinline__ float halve(float x) {  // Not inlined, so that there is a call to step over.
  return x * scale;
}

__global__ void fill(float* values, int start) {
  values[threadIdx.x] = start + threadIdx.x;  // The tests name these lines.
}

__global__ void shift(float* values, int distance) {
  __shared__ int unused[3];
  __shared__ float tile[64];
  if (distance < 0) unused[threadIdx.x] = 1;
  tile[threadIdx.x] = halve(values[threadIdx.x]);
  __syncthreads();
  values[threadIdx.x + distance] = tile[63 - threadIdx.x] + unused[0] * (distance < 0);
}

#define WIDTH 8
#ifndef OPTIONAL
#define OPTIONAL 1
#endif
constexpr int padding = 1;

__device__ void bump(int& count) { ++count; }

template <class T, int rows>
__global__ void names(T* values, int n) {
  __shared__ T grid[rows][WIDTH + padding];
  const int x = threadIdx.x % WIDTH, y = threadIdx.x / WIDTH;
  int before = (threadIdx.x - 1) % 5, edge = x < 2 ? n : 0;
  T* row = values + y * WIDTH;
  int loaded = row[x], lane = x, bumped = x, optional = OPTIONAL;
  int after = lane + 1;
  lane += n;
  bump(bumped);
  grid[y][x] = 10 * y + x;
  __syncthreads();
  row[x] = grid[y][x ^ 1] + before + edge + loaded + lane + bumped + optional + after;
}

#define TEN (1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1)
#define HUNDRED (TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN)
#define FIVE_HUNDRED (HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED)
#define TOO_LONG (FIVE_HUNDRED + FIVE_HUNDRED + FIVE_HUNDRED + FIVE_HUNDRED + FIVE_HUNDRED)

int main(int argc, char**) {
  int start = 0, distance = 0;
  std::puts("started");
  if (std::scanf("%d %d", &start, &distance) != 2) return 3;
  if (argc > 1) start = getpid();
  float* values = nullptr;
  cudaMalloc(&values, 64 * sizeof(float));
  fill<<<1, 64>>>(values, start);
  cudaDeviceSynchronize();
  std::printf("filled\n");
  shift<<<1, 64>>>(values, distance);
  if (distance == 0) names<float, 4><<<1, 32>>>(values, 3);
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  return 7;
}
