// STREAM's triad and scale in double precision, four elements a thread.
#include "../workload.h"

constexpr int kThreads = 256;
constexpr int kEach = 4;

__global__ void triad(double* __restrict__ a, const double* __restrict__ b, const double* __restrict__ c, double s,
                      int n) {
  for (int k = 0; k < kEach; ++k) {
    const int i = (blockIdx.x * kEach + k) * kThreads + threadIdx.x;
    if (i < n) a[i] = b[i] + s * c[i];
  }
}

__global__ void scale_to_float(const double2* in, float2* out, double s, int pairs) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pairs) out[i] = {static_cast<float>(s * in[i].x), static_cast<float>(s * in[i].y)};
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 4'000'000 : 120'000;
  const std::vector<float> noise = random_floats(2 * n, 1);
  double* inputs = to_device(std::vector<double>(noise.begin(), noise.end()));
  double* a = device_zeros<double>(n);
  float* out = device_zeros<float>(n);
  triad<<<(n - 1) / (kThreads * kEach) + 1, kThreads>>>(a, inputs, inputs + n, 3, n);
  scale_to_float<<<(n / 2 + 511) / 512, 512>>>(reinterpret_cast<double2*>(a), reinterpret_cast<float2*>(out), 0.5,
                                               n / 2);
  print_exact("scaled", to_host(out, n));
}
