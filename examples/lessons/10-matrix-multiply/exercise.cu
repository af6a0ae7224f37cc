// C = A B by tiles of 32 x 32. A is n x depth, and B is depth x n.
#include "../lesson.h"

constexpr int n = 512, depth = 64;
constexpr int tile = 32;
constexpr int block_rows = 32;  // A block has 32 x block_rows threads.

__global__ void multiply(const float* a, const float* b, float* c) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, top = blockIdx.y * tile, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < depth; start += tile) {
    for (int i = 0, y = threadIdx.y; i < tile / block_rows; ++i, y += block_rows) {
      a_tile[y][x] = a[(top + y) * depth + start + x];
      b_tile[y][x] = b[(start + y) * n + column];
    }
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += a_tile[threadIdx.y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[(top + threadIdx.y) * n + column] = sum;
}

int main() {
  const auto a_at = [](int i) { return i % 7; };
  const auto b_at = [](int i) { return i % 5; };
  DeviceArray<float> a(n * depth, a_at), b(depth * n, b_at), c(n * n);
  multiply<<<dim3(n / tile, n / tile), dim3(tile, block_rows)>>>(a, b, c);
  c.expect([&](int i) {
    int sum = 0;
    for (int k = 0; k < depth; ++k) sum += a_at(i / n * depth + k) * b_at(k * n + i % n);
    return sum;
  });
}
