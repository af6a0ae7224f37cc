// Looks up each pixel of a picture in a table of 256 tones. Neighbouring pixels differ.
#include "../lesson.h"

__constant__ float constant_tones[256];

__global__ void from_constant(const unsigned char* pixels, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = constant_tones[pixels[i]];
}

__global__ void from_texture(const unsigned char* pixels, float* out, cudaTextureObject_t tones) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = tex1Dfetch<float>(tones, pixels[i]);
}

// A texture is a view of memory that is already on the GPU.
cudaTextureObject_t texture_of(float* values, int count) {
  cudaResourceDesc memory{};
  memory.resType = cudaResourceTypeLinear;
  memory.res.linear = {values, cudaCreateChannelDesc<float>(), count * sizeof(float)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &memory, &sampling, nullptr));
  return texture;
}

int main(int argc, char** argv) {
  const int n = 2048 * 256;
  const auto pixel = [](int i) { return i * 37 % 256; };
  const auto tone = [](int level) { return level * level / 256.0f; };
  DeviceArray<unsigned char> pixels(n, pixel);
  DeviceArray<float> tones(256, tone), out(n);
  if (wants_fast(argc, argv)) {
    from_texture<<<n / 256, 256>>>(pixels, out, texture_of(tones, 256));
  } else {
    check(cudaMemcpyToSymbol(constant_tones, tones, sizeof constant_tones, 0, cudaMemcpyDeviceToDevice));
    from_constant<<<n / 256, 256>>>(pixels, out);
  }
  out.expect([&](int i) { return tone(pixel(i)); });
}
