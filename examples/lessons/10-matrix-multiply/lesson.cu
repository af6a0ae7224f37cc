// C = A B, with a thread for each element of C. A is n x depth, and B is depth x n.
#include "../lesson.h"

constexpr int n = 512, depth = 128;
constexpr int tile = 16;

__global__ void untiled(const float* a, const float* b, float* c) {
  const int row = blockIdx.y * tile + threadIdx.y, column = blockIdx.x * tile + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// The block copies a tile of A and a tile of B to shared memory, one element of each for a thread. Then every
// element that was copied is used by 16 threads.
__global__ void tiled(const float* a, const float* b, float* c) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < depth; start += tile) {
    a_tile[y][x] = a[row * depth + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();  // The tiles are whole before anyone reads them,
    for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // and everyone has finished with them before they are replaced.
  }
  c[row * n + column] = sum;
}

int main(int argc, char** argv) {
  // Small whole numbers, whose sums as floats are exact.
  const auto a_at = [](int i) { return i % 7; };
  const auto b_at = [](int i) { return i % 5; };
  DeviceArray<float> a(n * depth, a_at), b(depth * n, b_at), c(n * n);
  const auto kernel = wants_fast(argc, argv) ? tiled : untiled;
  kernel<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(a, b, c);
  c.expect([&](int i) {
    int sum = 0;
    for (int k = 0; k < depth; ++k) sum += a_at(i / n * depth + k) * b_at(k * n + i % n);
    return sum;
  });
}
