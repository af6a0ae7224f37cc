// Tomography: each pixel sums its ray in every projection, from a filtered texture, with the angles in constant memory.
#include "../workload.h"

constexpr int kAngles = 60;
__constant__ float2 directions[kAngles];

__global__ void project_back(cudaTextureObject_t sinogram, float* image, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float u = x - side / 2, v = y - side / 2;
  float sum = 0;
#pragma unroll 4
  for (int angle = 0; angle < kAngles; ++angle) {
    sum += tex2D<float>(sinogram, u * directions[angle].x + v * directions[angle].y + side, angle + 0.5f);
  }
  image[y * side + x] = sum;
}

int main(int argc, char** argv) {
  const size_t side = is_large(argc, argv) ? 704 : 80, detectors = 2 * side;
  float2 turns[kAngles];
  for (int i = 0; i < kAngles; ++i)
    turns[i] = {float(std::cos(M_PI * i / kAngles)), float(std::sin(M_PI * i / kAngles))};
  CHECK(cudaMemcpyToSymbol(directions, turns, sizeof(turns)));
  cudaResourceDesc resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {to_device(random_floats(detectors * kAngles, 1, 0, 1)), cudaCreateChannelDesc<float>(),
                          detectors, kAngles, detectors * sizeof(float)};
  const cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  cudaTextureObject_t sinogram = 0;
  CHECK(cudaCreateTextureObject(&sinogram, &resource, &sampling, nullptr));
  float* image = device_zeros<float>(side * side);
  project_back<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(sinogram, image, side);
  print_close("image", to_host(image, side * side), 1e-3);
}
