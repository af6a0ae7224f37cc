// Resizes an image. The texture unit blends the four nearest texels, and deals with the edges.
struct Picture {
  float* pixels;
  int width;
  int height;
};

__global__ void resize(cudaTextureObject_t image, Picture out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= out.width || y >= out.height) return;
  const float u = (x + 0.5f) / out.width;
  const float v = (y + 0.5f) / out.height;
  out.pixels[y * out.width + x] = tex2D<float>(image, u, v);
}
