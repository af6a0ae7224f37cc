// Many 32 x 32 matrix products, a block for each: both factors in shared memory, and a 4 x 2 patch for each thread.
#include "../workload.h"

constexpr int kSide = 32;

__global__ void multiply(const float4* a, const float4* b, float2* c) {
  __shared__ __align__(16) float left[kSide][kSide], right[kSide][kSide];
  for (int i = threadIdx.x; i < kSide * kSide / 4; i += 128) {
    reinterpret_cast<float4*>(left)[i] = a[blockIdx.x * kSide * kSide / 4 + i];
    reinterpret_cast<float4*>(right)[i] = b[blockIdx.x * kSide * kSide / 4 + i];
  }
  __syncthreads();
  const int row = threadIdx.x / 16 * 4, col = threadIdx.x % 16 * 2;
  float2 sums[4] = {};
  for (int k = 0; k < kSide; ++k) {
    for (int i = 0; i < 4; ++i) {
      sums[i].x += left[row + i][k] * right[k][col];
      sums[i].y += left[row + i][k] * right[k][col + 1];
    }
  }
  for (int i = 0; i < 4; ++i) c[((blockIdx.x * kSide + row + i) * kSide + col) / 2] = sums[i];
}

int main(int argc, char** argv) {
  const int batch = is_large(argc, argv) ? 5000 : 72, n = batch * kSide * kSide;
  const auto* inputs = reinterpret_cast<float4*>(to_device(random_floats(2 * n, 1)));
  float* c = device_zeros<float>(n);
  multiply<<<batch, 128>>>(inputs, inputs + n / 4, reinterpret_cast<float2*>(c));
  print_close("products", to_host(c, n));
}
