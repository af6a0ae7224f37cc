// Samples each of texture_cases() on a GPU, and prints a line for each: its name, and four words a sample.
//
//   nvcc -std=c++20 -arch=sm_90 -I. tests/sim/exec/hardware/record_textures.cu -o record_textures
//   ./record_textures 32 > tests/sim/exec/hardware/h100_textures.txt
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "tests/sim/exec/hardware/texture_cases.h"

using namespace warpsim;
using exec::test::TextureCase;
using Fetch = TextureCase::Fetch;

namespace {

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
}

__device__ float4 sample(cudaTextureObject_t texture, isa::Geometry geometry, Fetch fetch, const float* in) {
  const int layer = __float_as_int(in[0]);
  const float x = in[1], y = in[2], z = in[3];
  const bool flat = geometry == isa::Geometry::d2;
  if (fetch == Fetch::texel) return tex1Dfetch<float4>(texture, __float_as_int(x));
  if (fetch == Fetch::gather) return tex2Dgather<float4>(texture, x, y, 1);
  if (fetch == Fetch::level)
    return flat ? tex2DLod<float4>(texture, x, y, in[4]) : tex3DLod<float4>(texture, x, y, z, in[4]);
  if (fetch == Fetch::gradients) {
    return flat ? tex2DGrad<float4>(texture, x, y, {in[4], in[5]}, {in[6], in[7]})
                : tex3DGrad<float4>(texture, x, y, z, {in[4], in[5], in[6], 0}, {in[7], in[8], in[9], 0});
  }
  if (fetch == Fetch::offset) {
    float4 out;
    asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {%7, %8};"
        : "=f"(out.x), "=f"(out.y), "=f"(out.z), "=f"(out.w)
        : "l"(texture), "f"(x), "f"(y), "n"(TextureCase::x_offset), "n"(TextureCase::y_offset));
    return out;
  }
  switch (geometry) {
    case isa::Geometry::d1:
      return tex1D<float4>(texture, x);
    case isa::Geometry::d2:
      return tex2D<float4>(texture, x, y);
    case isa::Geometry::d3:
      return tex3D<float4>(texture, x, y, z);
    case isa::Geometry::a1d:
      return tex1DLayered<float4>(texture, x, layer);
    case isa::Geometry::a2d:
      return tex2DLayered<float4>(texture, x, y, layer);
    case isa::Geometry::cube:
      return texCubemap<float4>(texture, x, y, z);
    default:
      return texCubemapLayered<float4>(texture, x, y, z, layer);
  }
}

__global__ void sample_all(cudaTextureObject_t texture, isa::Geometry geometry, Fetch fetch, const float* in,
                           float4* out) {
  out[blockIdx.x] = sample(texture, geometry, fetch, in + blockIdx.x * sizeof(TextureCase::Operands) / sizeof(float));
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* copy = nullptr;
  check(cudaMalloc(&copy, values.size() * sizeof(T)));
  check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return copy;
}

void fill(cudaArray_t array, const TextureCase& each, uint32_t level) {
  const auto halved = [&](uint32_t length) { return std::max(length >> level, 1U); };
  const isa::Dim3 size{halved(each.image.size.x), halved(each.image.size.y), halved(each.image.size.z)};
  std::vector<std::byte> texels = each.texels(level, size);
  const cudaMemcpy3DParms copy{.srcPtr = {texels.data(), size.x * each.image.format.bytes(), size.x, size.y},
                               .dstArray = array,
                               .extent = {size.x, size.y, size.z},
                               .kind = cudaMemcpyHostToDevice};
  check(cudaMemcpy3D(&copy));
}

cudaResourceDesc resource_of(const TextureCase& each) {
  const exec::Image& image = each.image;
  const auto bits = [&](int channel) { return channel < image.format.channels ? image.format.bits : 0; };
  const std::array kinds{cudaChannelFormatKindUnsigned, cudaChannelFormatKindSigned, cudaChannelFormatKindFloat};
  const cudaChannelFormatDesc format{bits(0), bits(1), bits(2), bits(3), kinds[static_cast<int>(image.format.kind)]};
  const cudaExtent extent{image.size.x, image.size.y == 1 ? 0 : image.size.y, image.size.z == 1 ? 0 : image.size.z};
  const unsigned flags = (image.layered ? cudaArrayLayered : 0) | (image.cube ? cudaArrayCubemap : 0) |
                         (each.fetch == Fetch::gather ? cudaArrayTextureGather : 0);
  cudaResourceDesc resource{};
  if (image.layout == exec::Image::Layout::linear) {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {on_device(each.texels(0, image.size)), format, image.size.x * image.format.bytes()};
  } else if (image.levels == 1) {
    check(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
    fill(resource.res.array.array, each, 0);
  } else {
    resource.resType = cudaResourceTypeMipmappedArray;
    check(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, image.levels, flags));
    for (uint32_t level = 0; level < image.levels; ++level) {
      cudaArray_t array = nullptr;
      check(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
      fill(array, each, level);
    }
  }
  return resource;
}

cudaTextureObject_t texture_of(const TextureCase& each) {
  const exec::Sampler& sampler = each.sampler;
  const cudaResourceDesc resource = resource_of(each);
  cudaTextureDesc description{};
  for (int axis = 0; axis < 3; ++axis)
    description.addressMode[axis] = static_cast<cudaTextureAddressMode>(sampler.address_modes[axis]);
  std::ranges::copy(sampler.border, description.borderColor);
  description.filterMode = sampler.linear_filter ? cudaFilterModeLinear : cudaFilterModePoint;
  description.mipmapFilterMode = sampler.linear_between_levels ? cudaFilterModeLinear : cudaFilterModePoint;
  description.readMode = sampler.normalized_values ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  description.normalizedCoords = sampler.normalized_coordinates;
  description.mipmapLevelBias = sampler.level_bias;
  description.minMipmapLevelClamp = sampler.min_level;
  description.maxMipmapLevelClamp = sampler.max_level;
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  return texture;
}

}  // namespace

int main(int argc, char** argv) {
  const uint32_t samples = argc > 1 ? std::atoi(argv[1]) : 32;
  for (const TextureCase& each : exec::test::texture_cases()) {
    std::vector<TextureCase::Operands> operands;
    for (uint32_t i = 0; i < samples; ++i) operands.push_back(each.operands(i));
    std::vector<uint32_t> words(4 * samples);
    uint32_t* const out = on_device(words);
    const cudaTextureObject_t texture = texture_of(each);
    if (texture == 0) continue;
    sample_all<<<samples, 1>>>(texture, each.geometry, each.fetch, reinterpret_cast<const float*>(on_device(operands)),
                               reinterpret_cast<float4*>(out));
    check(cudaMemcpy(words.data(), out, words.size() * sizeof(uint32_t), cudaMemcpyDefault));
    std::printf("%s", each.name.c_str());
    for (const uint32_t word : words) std::printf(" %x", word);
    std::printf("\n");
  }
}
