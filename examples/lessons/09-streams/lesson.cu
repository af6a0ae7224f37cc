// Sends an array to the GPU, doubles it there and brings it back, in four parts.
#include "../lesson.h"

constexpr int parts = 4;
constexpr int part_size = 512 * 1024;

__global__ void double_part(float* values) {
  float4& four = reinterpret_cast<float4*>(values)[blockIdx.x * blockDim.x + threadIdx.x];
  four = {2 * four.x, 2 * four.y, 2 * four.z, 2 * four.w};
}

// These three calls return at once. The stream keeps their work in order.
void enqueue_part(float* host, float* device, cudaStream_t stream) {
  check(cudaMemcpyAsync(device, host, part_size * sizeof(float), cudaMemcpyHostToDevice, stream));
  double_part<<<part_size / 4 / 256, 256, 0, stream>>>(device);
  check(cudaMemcpyAsync(host, device, part_size * sizeof(float), cudaMemcpyDeviceToHost, stream));
}

int main(int argc, char** argv) {
  const int stream_count = wants_fast(argc, argv) ? parts : 1;
  cudaStream_t streams[parts];
  for (cudaStream_t& stream : streams) check(cudaStreamCreate(&stream));

  const int n = parts * part_size;
  DeviceArray<float> device(n);
  float* host = nullptr;
  check(cudaMallocHost(&host, n * sizeof(float)));  // Pinned: the GPU can copy it without the CPU's help.
  for (int i = 0; i < n; ++i) host[i] = i;
  double_part<<<1, 32>>>(device);  // A first launch loads the code, so it is not timed.

  const float time = microseconds([&] {
    for (int part = 0; part < parts; ++part) {
      enqueue_part(host + part * part_size, device + part * part_size, streams[part % stream_count]);
    }
  });
  std::printf("Time on the GPU, with the copies: %.0f us\n", time);
  expect(host, n, [](int i) { return 2 * i; });
}
