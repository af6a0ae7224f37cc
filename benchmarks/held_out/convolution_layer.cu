// A 3 x 3 convolution layer, computed directly: each thread makes four channels of a pixel, with weights in shared.
#include "../workload.h"

constexpr int kInputs = 12;

// The input planes have a border of one pixel.
__global__ void convolve(const float* __restrict__ in, const float4* __restrict__ weights, float* out, int side) {
  __shared__ float4 mine[kInputs * 9];
  const int t = threadIdx.y * blockDim.x + threadIdx.x, padded = side + 2;
  if (t < kInputs * 9) mine[t] = weights[blockIdx.z * kInputs * 9 + t];
  __syncthreads();
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sums[4] = {};
#pragma unroll 2
  for (int plane = 0; plane < kInputs; ++plane) {
    for (int tap = 0; tap < 9; ++tap) {
      const float value = in[(plane * padded + y + tap / 3) * padded + x + tap % 3];
      const float4 w = mine[plane * 9 + tap];
      sums[0] += w.x * value, sums[1] += w.y * value, sums[2] += w.z * value, sums[3] += w.w * value;
    }
  }
  for (int k = 0; k < 4; ++k) out[((4 * blockIdx.z + k) * side + y) * side + x] = fmaxf(sums[k], 0);
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int side = large ? 224 : 32, groups = large ? 8 : 4, n = 4 * groups * side * side;
  float* in = to_device(random_floats(kInputs * (side + 2) * (side + 2), 1));
  const auto* weights = reinterpret_cast<float4*>(to_device(random_floats(4 * groups * kInputs * 9, 2)));
  float* out = device_zeros<float>(n);
  convolve<<<dim3(side / 16, side / 8, groups), dim3(16, 8)>>>(in, weights, out, side);
  print_close("features", to_host(out, n));
}
