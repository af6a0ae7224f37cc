// Sobel edges of a grey image of bytes, read through a texture that clamps at the border.
#include "../workload.h"

__global__ void edges(cudaTextureObject_t image, unsigned char* out, int width) {
  const int y = blockIdx.x;
  for (int x = threadIdx.x; x < width; x += blockDim.x) {
    const auto at = [&](int dx, int dy) -> int { return tex2D<unsigned char>(image, x + dx, y + dy); };
    const int falling = at(1, 1) - at(-1, -1), rising = at(1, -1) - at(-1, 1);
    const int across = falling + rising + 2 * (at(1, 0) - at(-1, 0));
    const int down = falling - rising + 2 * (at(0, 1) - at(0, -1));
    out[y * width + x] = min((abs(across) + abs(down)) / 4, 255);
  }
}

int main(int argc, char** argv) {
  const bool large = is_large(argc, argv);
  const int width = large ? 2560 : 320, height = large ? 1440 : 200;
  cudaResourceDesc resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {to_device(random_ints<unsigned char>(width * height, 1, 256)),
                          cudaCreateChannelDesc<unsigned char>(), size_t(width), size_t(height), size_t(width)};
  cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}};
  cudaTextureObject_t image = 0;
  CHECK(cudaCreateTextureObject(&image, &resource, &sampling, nullptr));
  unsigned char* out = device_zeros<unsigned char>(width * height);
  edges<<<height, large ? 384 : 160>>>(image, out, width);
  print_exact("edges", to_host(out, width * height));
}
