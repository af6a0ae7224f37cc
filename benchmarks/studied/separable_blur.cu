// A 17-tap blur as two passes: along rows through shared memory, and down columns straight from global memory.
#include "../workload.h"

constexpr int kRadius = 8;
constexpr int kThreads = 128;
__constant__ float taps[2 * kRadius + 1];

__global__ void blur_rows(const float* in, float* out, int width) {
  __shared__ float span[kThreads + 2 * kRadius];
  const int first = blockIdx.x * kThreads, row = blockIdx.y * width;
  for (int i = threadIdx.x; i < kThreads + 2 * kRadius; i += kThreads) {
    const int x = first + i - kRadius;
    span[i] = x >= 0 && x < width ? in[row + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 2 * kRadius; ++k) sum += taps[k] * span[threadIdx.x + k];
  out[row + first + threadIdx.x] = sum;
}

__global__ void blur_columns(const float* __restrict__ in, float* __restrict__ out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = -kRadius; k <= kRadius; ++k) sum += taps[k + kRadius] * in[min(max(y + k, 0), height - 1) * width + x];
  out[y * width + x] = sum;
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int width = large ? 1536 : 128, height = large ? 1280 : 144;
  CHECK(cudaMemcpyToSymbol(taps, random_floats(2 * kRadius + 1, 1, 0, 0.1f).data(), sizeof(taps)));
  float* image = to_device(random_floats(width * height, 2));
  float* halfway = device_zeros<float>(width * height);
  blur_rows<<<dim3(width / kThreads, height), kThreads>>>(image, halfway, width);
  blur_columns<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(halfway, image, width, height);
  print_close("blurred", to_host(image, width * height));
}
