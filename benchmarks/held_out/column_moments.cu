// The sum and the sum of squares of each column of a table: partial sums in registers, then shared memory and atomics.
#include "../workload.h"

constexpr int kRowsAtOnce = 16;

__global__ void add_moments(const float* table, float* moments, int rows, int cols) {
  __shared__ float2 partial[kRowsAtOnce][32];
  const int col = blockIdx.x * 32 + threadIdx.x;
  float2 sum = {};
  for (int row = blockIdx.y * kRowsAtOnce + threadIdx.y; row < rows; row += gridDim.y * kRowsAtOnce) {
    const float value = table[row * cols + col];
    sum = {sum.x + value, sum.y + value * value};
  }
  partial[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y > 0) return;
  for (int y = 1; y < kRowsAtOnce; ++y) sum = {sum.x + partial[y][threadIdx.x].x, sum.y + partial[y][threadIdx.x].y};
  atomicAdd(&moments[col], sum.x);
  atomicAdd(&moments[cols + col], sum.y);
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int rows = large ? 20'000 : 1500, cols = large ? 512 : 128;
  float* table = to_device(random_floats(rows * cols, 1));
  float* moments = device_zeros<float>(2 * cols);
  add_moments<<<dim3(cols / 32, large ? 64 : 12), dim3(32, kRowsAtOnce)>>>(table, moments, rows, cols);
  print_close("moments", to_host(moments, 2 * cols));
}
