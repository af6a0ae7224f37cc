// Adds a bias and applies GELU to rows of half-precision values, eight to a thread.
#include <cuda_fp16.h>

#include "../workload.h"

struct alignas(16) Eight {
  half2 pairs[4];
};

__device__ float gelu(float x) { return 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))); }

__global__ void bias_gelu(const Eight* in, const Eight* bias, Eight* out, int row_length, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Eight values = in[i];
  const Eight offsets = bias[i % row_length];
  for (int k = 0; k < 4; ++k) {
    const float2 sum = __half22float2(values.pairs[k] + offsets.pairs[k]);
    values.pairs[k] = __floats2half2_rn(gelu(sum.x), gelu(sum.y));
  }
  out[i] = values;
}

int main(int argc, char** argv) {
  const int row_length = 384, n = row_length * (is_large(argc, argv) ? 3000 : 36);
  const std::vector<float> noise = random_floats(8 * (n + row_length), 1, -2, 2);
  const auto* in = reinterpret_cast<Eight*>(to_device(std::vector<half>(noise.begin(), noise.end())));
  half* out = device_zeros<half>(8 * n);
  bias_gelu<<<(n + 127) / 128, 128>>>(in, in + n, reinterpret_cast<Eight*>(out), row_length, n);
  const std::vector<half> halves = to_host(out, 8 * n);
  print_close("activations", std::vector<float>(halves.begin(), halves.end()), 1e-3);
}
