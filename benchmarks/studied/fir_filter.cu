// A 1D filter whose taps are in constant memory and whose length is an argument.
#include "../workload.h"

constexpr int kMaxTaps = 64;
__constant__ float taps[kMaxTaps];

__global__ void filter(const float* __restrict__ signal, float* __restrict__ out, int count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < count; ++k) sum = fmaf(taps[k], signal[i + k], sum);
  out[i] = sum;
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 1'500'000 : 20'000;
  CHECK(cudaMemcpyToSymbol(taps, random_floats(kMaxTaps, 1).data(), sizeof(taps)));
  float* signal = to_device(random_floats(n + kMaxTaps, 2));
  float* out = device_zeros<float>(n);
  filter<<<(n + 255) / 256, 256>>>(signal, out, 51, n);
  print_exact("filtered", to_host(out, n));
}
