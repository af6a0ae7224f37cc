// Each thread sorts a short list by insertion in local memory, and keeps its quartiles.
#include "../workload.h"

constexpr int kLength = 20;

__global__ void quartiles(const float* samples, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sorted[kLength];
#pragma unroll 1
  for (int count = 0; count < kLength; ++count) {
    const float sample = samples[count * n + i];
    int place = count;
    for (; place > 0 && sorted[place - 1] > sample; --place) sorted[place] = sorted[place - 1];
    sorted[place] = sample;
  }
  for (int q = 0; q < 3; ++q) out[q * n + i] = sorted[(q + 1) * kLength / 4];
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 100'000 : 1500;
  float* samples = to_device(random_floats(kLength * n, 1));
  float* out = device_zeros<float>(3 * n);
  quartiles<<<(n + 127) / 128, 128>>>(samples, out, n);
  print_exact("quartiles", to_host(out, 3 * n));
}
