// A summed-area table: a Hillis-Steele scan along each row, and then a running sum down each column.
#include "../workload.h"

constexpr int kThreads = 256;

__global__ void scan_rows(const int* in, int* out, int width) {
  __shared__ int buffers[2][kThreads];
  const int t = threadIdx.x;
  int carried = 0;
  for (int at = blockIdx.x * width + t; at < (blockIdx.x + 1) * width; at += kThreads) {
    int from = 0;
    buffers[0][t] = in[at];
    __syncthreads();
    for (int offset = 1; offset < kThreads; offset *= 2, from ^= 1) {
      buffers[from ^ 1][t] = buffers[from][t] + (t >= offset ? buffers[from][t - offset] : 0);
      __syncthreads();
    }
    out[at] = carried + buffers[from][t];
    carried += buffers[from][kThreads - 1];
    __syncthreads();
  }
}

__global__ void scan_columns(const int* __restrict__ in, int* __restrict__ out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  for (int y = 0, sum = 0; y < height; ++y) out[y * width + x] = sum += in[y * width + x];
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int width = large ? 4096 : 512, height = large ? 600 : 80;
  int* image = to_device(random_ints(width * height, 1, 256));
  int* rows = device_zeros<int>(width * height);
  scan_rows<<<height, kThreads>>>(image, rows, width);
  scan_columns<<<width / 64, 64>>>(rows, image, width, height);
  print_exact("table", to_host(image, width * height));
}
