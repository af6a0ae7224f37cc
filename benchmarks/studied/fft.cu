// A batch of 512-point complex FFTs, one to a block: radix-2 Stockham passes through shared memory.
#include "../workload.h"

constexpr int kPoints = 512;

__global__ void fft(const float2* __restrict__ in, float2* __restrict__ out) {
  __shared__ float2 buffers[2][kPoints];
  const int t = threadIdx.x, base = blockIdx.x * kPoints;
  buffers[0][t] = in[base + t];
  buffers[0][t + kPoints / 2] = in[base + t + kPoints / 2];
  __syncthreads();
  int from = 0;
  for (int span = 1; span < kPoints; span *= 2, from ^= 1) {
    const int k = t & (span - 1);
    float sine, cosine;
    __sincosf(-3.14159265f * k / span, &sine, &cosine);
    const float2 a = buffers[from][t], b = buffers[from][t + kPoints / 2];
    const float2 turned = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    buffers[from ^ 1][2 * t - k] = {a.x + turned.x, a.y + turned.y};
    buffers[from ^ 1][2 * t - k + span] = {a.x - turned.x, a.y - turned.y};
    __syncthreads();
  }
  out[base + t] = buffers[from][t];
  out[base + t + kPoints / 2] = buffers[from][t + kPoints / 2];
}

int main(int argc, char** argv) {
  const int batch = is_large(argc, argv) ? 3000 : 48;
  const int floats = 2 * batch * kPoints;
  float* in = to_device(random_floats(floats, 1));
  float* out = device_zeros<float>(floats);
  fft<<<batch, kPoints / 2>>>(reinterpret_cast<float2*>(in), reinterpret_cast<float2*>(out));
  print_close("spectra", to_host(out, floats));
}
