// Doubles an array with few threads, four warps to an SM. Leave the launch as it is.
#include "../lesson.h"

constexpr int blocks = 128, block_size = 128;
constexpr int threads = blocks * block_size;
constexpr int per_thread = 32;

__global__ void double_all(const float* in, float* out) {
  const int first = blockIdx.x * block_size + threadIdx.x;
  for (int step = 0; step < per_thread; ++step) out[first + step * threads] = 2 * in[first + step * threads];
}

int main() {
  DeviceArray<float> in(threads * per_thread, [](int i) { return i; }), out(threads * per_thread);
  double_all<<<blocks, block_size>>>(in, out);
  out.expect([](int i) { return 2 * i; });
}
