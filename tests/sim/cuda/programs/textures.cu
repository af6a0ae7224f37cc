// Arrays, textures and surfaces.
#include "check.h"

namespace {

const cudaChannelFormatDesc int_texels = cudaCreateChannelDesc<int>();

__global__ void fetch_2d(cudaTextureObject_t texture, float x, float y, int* out) { *out = tex2D<int>(texture, x, y); }
__global__ void fetch_linear(cudaTextureObject_t texture, int index, int* out) {
  *out = tex1Dfetch<int>(texture, index);
}
__global__ void fetch_layer(cudaTextureObject_t texture, int* out) { *out = tex2DLayered<int>(texture, 1.5F, 0.5F, 2); }
__global__ void fetch_level(cudaTextureObject_t texture, int* out) { *out = tex2DLod<int>(texture, 0.75F, 0.25F, 1); }
__global__ void write_surface(cudaSurfaceObject_t surface) {
  surf2Dwrite<int>(10 * threadIdx.y + threadIdx.x, surface, threadIdx.x * sizeof(int), threadIdx.y);
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.res.array.array = array;
  return resource;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& description = {}) {
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  return texture;
}

const Case copies("array_copies", [] {
  cudaArray_t first = nullptr;
  cudaArray_t second = nullptr;
  OK(cudaMallocArray(&first, &int_texels, 4, 3));
  OK(cudaMallocArray(&second, &int_texels, 4, 3));
  std::vector<int> values = iota(12);
  OK(cudaMemcpy2DToArray(first, 0, 0, values.data(), 16, 16, 3, cudaMemcpyHostToDevice));
  OK(cudaMemcpyToArray(second, 0, 0, values.data(), 48, cudaMemcpyHostToDevice));
  OK(cudaMemcpy2DArrayToArray(second, 0, 0, first, 8, 1, 8, 2));
  OK(cudaMemcpy2DFromArray(values.data(), 16, second, 0, 0, 16, 3, cudaMemcpyDeviceToHost));
  CHECK(values == std::vector{6, 7, 2, 3, 10, 11, 6, 7, 8, 9, 10, 11});
  values.resize(4);
  OK(cudaMemcpyFromArray(values.data(), first, 8, 0, 16, cudaMemcpyDeviceToHost));
  CHECK(values == std::vector{2, 3, 4, 5});

  cudaExtent extent{};
  OK(cudaArrayGetInfo(nullptr, &extent, nullptr, first));
  CHECK(extent.width == 4 && extent.height == 3 && extent.depth == 0);
  FAILS(cudaMemcpy2DToArray(first, 4, 0, values.data(), 16, 16, 1, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  const cudaChannelFormatDesc three_channels = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat);
  FAILS(cudaMallocArray(&second, &three_channels, 4, 3), cudaErrorInvalidChannelDescriptor);
  OK(cudaFreeArray(first));
});

const Case memory("textures_of_memory", [] {
  int* values = to_device(iota(32));
  int* out = to_device(iota(3));
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {values, int_texels, 32 * sizeof(int)};
  const cudaTextureObject_t linear = texture_of(resource);
  fetch_linear<<<1, 1>>>(linear, 29, out);
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {values, int_texels, 5, 4, 8 * sizeof(int)};
  const cudaTextureObject_t pitched = texture_of(resource);
  fetch_2d<<<1, 1>>>(pitched, 2.5F, 3.5F, out + 1);
  fetch_2d<<<1, 1>>>(pitched, 6.5F, 1.5F, out + 2);  // Without normalized coordinates, wrapping is clamping.
  CHECK(to_host(out, 3) == std::vector{29, 26, 12});

  cudaResourceDesc read_back{};
  OK(cudaGetTextureObjectResourceDesc(&read_back, pitched));
  EQUAL(read_back.res.pitch2D.pitchInBytes, 32);
  OK(cudaDestroyTextureObject(linear));
  cudaTextureDesc description{};
  cudaTextureObject_t bad = 0;
  description.filterMode = cudaFilterModeLinear;
  FAILS(cudaCreateTextureObject(&bad, &resource, &description, nullptr), cudaErrorInvalidFilterSetting);
  description = {};
  description.readMode = cudaReadModeNormalizedFloat;
  FAILS(cudaCreateTextureObject(&bad, &resource, &description, nullptr), cudaErrorInvalidNormSetting);
});

const Case layers("layers_and_levels", [] {
  int* out = to_device(iota(2));
  std::vector<int> values = iota(12);
  cudaArray_t layered = nullptr;
  OK(cudaMalloc3DArray(&layered, &int_texels, make_cudaExtent(2, 2, 3), cudaArrayLayered));
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(values.data(), 2 * sizeof(int), 2, 2);
  copy.dstArray = layered;
  copy.extent = make_cudaExtent(2, 2, 3);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  fetch_layer<<<1, 1>>>(texture_of(resource_of(layered)), out);

  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &int_texels, make_cudaExtent(4, 4, 0), 3));
  cudaArray_t level = nullptr;
  OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, 1));
  OK(cudaMemcpy2DToArray(level, 0, 0, &values[4], 8, 8, 2, cudaMemcpyHostToDevice));
  cudaTextureDesc description{};
  description.normalizedCoords = 1;
  description.maxMipmapLevelClamp = 2;
  fetch_level<<<1, 1>>>(texture_of(resource, description), out + 1);
  CHECK(to_host(out, 2) == std::vector{9, 5});
  OK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
});

const Case surfaces("surfaces", [] {
  cudaArray_t array = nullptr;
  OK(cudaMallocArray(&array, &int_texels, 3, 2, cudaArraySurfaceLoadStore));
  const cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface = 0;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  write_surface<<<1, dim3(3, 2)>>>(surface);
  std::vector<int> values(6);
  OK(cudaMemcpy2DFromArray(values.data(), 12, array, 0, 0, 12, 2, cudaMemcpyDeviceToHost));
  CHECK(values == std::vector{0, 1, 2, 10, 11, 12});
  OK(cudaDestroySurfaceObject(surface));
});

}  // namespace
