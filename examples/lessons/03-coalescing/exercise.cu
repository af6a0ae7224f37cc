// Splits the work as one would between a CPU's threads: each gets a run of neighbouring elements.
#include "../lesson.h"

constexpr int threads = 128 * 256;
constexpr int per_thread = 16;

__global__ void brighten(const float* in, float* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < per_thread; ++step) {
    const int i = thread * per_thread + step;
    out[i] = 2 * in[i];
  }
}

int main() {
  DeviceArray<float> in(threads * per_thread, [](int i) { return i; }), out(threads * per_thread);
  brighten<<<threads / 256, 256>>>(in, out);
  out.expect([](int i) { return 2 * i; });
}
