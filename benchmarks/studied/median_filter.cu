// A 3 x 3 median of an RGB image of bytes, with clamped edges: narrow loads and a network of comparisons.
#include "../workload.h"

__device__ int middle(int a, int b, int c) { return max(min(a, b), min(max(a, b), c)); }

__global__ void median(const uchar3* __restrict__ in, uchar3* __restrict__ out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const auto filter = [&](unsigned char uchar3::* channel) {
    int low = 0, high = 255, middles[3];
    for (int i = 0; i < 3; ++i) {
      const uchar3* row = in + min(max(y + i - 1, 0), height - 1) * width;
      const int a = row[max(x - 1, 0)].*channel, b = row[x].*channel, c = row[min(x + 1, width - 1)].*channel;
      low = max(low, min(a, min(b, c)));
      high = min(high, max(a, max(b, c)));
      middles[i] = middle(a, b, c);
    }
    return middle(low, middle(middles[0], middles[1], middles[2]), high);
  };
  out[y * width + x] = make_uchar3(filter(&uchar3::x), filter(&uchar3::y), filter(&uchar3::z));
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int width = large ? 1920 : 200, height = large ? 1080 : 120, bytes = 3 * width * height;
  uint8_t* in = to_device(random_ints<uint8_t>(bytes, 1, 256));
  uint8_t* out = device_zeros<uint8_t>(bytes);
  median<<<dim3((width + 31) / 32, (height + 3) / 4), dim3(32, 4)>>>(reinterpret_cast<uchar3*>(in),
                                                                     reinterpret_cast<uchar3*>(out), width, height);
  print_exact("filtered", to_host(out, bytes));
}
