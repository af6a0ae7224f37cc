// Enlarges an RGBA image by a half with the texture unit's bilinear filter.
#include "../workload.h"

__global__ void enlarge(cudaTextureObject_t image, float4* out, int side, float step) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * side + x] = tex2D<float4>(image, (x + 0.5f) * step, (y + 0.5f) * step);
}

int main(int argc, char** argv) {
  const int side = is_large(argc, argv) ? 1024 : 192, enlarged = side * 3 / 2, row_bytes = 4 * side;
  const std::vector<uint8_t> pixels = random_ints<uint8_t>(side * row_bytes, 1, 256);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaArray_t& array = resource.res.array.array;
  CHECK(cudaMallocArray(&array, &format, side, side));
  CHECK(cudaMemcpy2DToArray(array, 0, 0, pixels.data(), row_bytes, row_bytes, side, cudaMemcpyHostToDevice));
  const cudaTextureDesc sampling = {
      {cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear, cudaReadModeNormalizedFloat};
  cudaTextureObject_t image = 0;
  CHECK(cudaCreateTextureObject(&image, &resource, &sampling, nullptr));
  float* out = device_zeros<float>(4 * enlarged * enlarged);
  enlarge<<<dim3(enlarged / 32, enlarged / 8), dim3(32, 8)>>>(image, reinterpret_cast<float4*>(out), enlarged,
                                                              2.0f / 3);
  print_close("enlarged", to_host(out, 4 * enlarged * enlarged), 3e-3);
}
