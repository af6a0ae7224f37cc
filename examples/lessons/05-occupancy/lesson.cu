// Reverses each run of 64 values, through a buffer in shared memory.
#include "../lesson.h"

constexpr int block_size = 64;
constexpr int runs_per_block = 8;

__device__ void reverse_through(float* buffer, const float* in, float* out) {
  for (int run = 0; run < runs_per_block; ++run) {
    const int i = (blockIdx.x * runs_per_block + run) * block_size + threadIdx.x;
    buffer[threadIdx.x] = in[i];
    __syncthreads();
    out[i] = buffer[block_size - 1 - threadIdx.x];
    __syncthreads();
  }
}

// 48 KiB "to be on the safe side". It uses 256 bytes of them.
__global__ void large_buffer(const float* in, float* out) {
  __shared__ float buffer[12 * 1024];
  reverse_through(buffer, in, out);
}

__global__ void small_buffer(const float* in, float* out) {
  __shared__ float buffer[block_size];
  reverse_through(buffer, in, out);
}

int main(int argc, char** argv) {
  const int blocks = 4096, n = blocks * runs_per_block * block_size;
  DeviceArray<float> in(n, [](int i) { return i; }), out(n);
  const auto kernel = wants_fast(argc, argv) ? small_buffer : large_buffer;
  kernel<<<blocks, block_size>>>(in, out);
  out.expect([](int i) { return i ^ (block_size - 1); });
}
