// Texture and surface objects.
#include <algorithm>

#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

using Type = abi::Resource::Type;

exec::Image image_in_memory(Runtime& runtime, const abi::Resource& resource) {
  exec::Image image{.address = address_of(resource.storage), .format = texel_format(resource.format)};
  require(runtime.storage.memory().find(image.address) != nullptr, Error::invalid_value,
          "the texture's pointer is not to memory that CUDA allocated");
  require(image.address % texture_alignment == 0, Error::invalid_value, "the pointer is not aligned to 512 bytes");
  if (resource.type == Type::linear) {
    require(resource.width / image.format.bytes() <= max_linear_texels);
    image.size.x = resource.width / image.format.bytes();
    return image;
  }
  require(std::min(resource.width, resource.height) > 0 &&
          std::max(resource.width, resource.height) <= max_linear_texels);
  require(resource.pitch % texture_pitch_alignment == 0, Error::invalid_value,
          "the pitch is not a multiple of 32 bytes");
  image.layout = exec::Image::Layout::pitched;
  image.size = {static_cast<uint32_t>(resource.width), static_cast<uint32_t>(resource.height), 1};
  image.pitch = resource.pitch;
  return image;
}

exec::Image image_of(Runtime& runtime, const abi::Resource& resource) {
  const Objects& objects = runtime.objects;
  if (resource.type == Type::array) return objects.arrays[static_cast<Array*>(resource.storage)].image;
  if (resource.type == Type::mipmapped_array) {
    return objects.mipmapped_arrays[static_cast<MipmappedArray*>(resource.storage)].whole.image;
  }
  require(resource.type == Type::linear || resource.type == Type::pitched);
  return image_in_memory(runtime, resource);
}

// A view may read the same bytes as another format.
void apply_view(exec::Image& image, const abi::ResourceView& view) {
  using enum exec::TexelFormat::Kind;
  // cudaResourceViewFormat counts from 1 through these, each with 1, 2 and 4 channels.
  constexpr std::array<exec::TexelFormat, 8> formats{{{unsigned_int, 8},
                                                      {signed_int, 8},
                                                      {unsigned_int, 16},
                                                      {signed_int, 16},
                                                      {unsigned_int, 32},
                                                      {signed_int, 32},
                                                      {floating, 16},
                                                      {floating, 32}}};
  const bool some_levels = view.first_level != 0 || (view.last_level != 0 && view.last_level + 1 < image.levels);
  if (some_levels || view.first_layer != 0) refuse("views of only some of a texture's levels or layers");
  if (view.format == 0) return;
  const auto index = static_cast<size_t>(view.format - 1);
  if (index / 3 >= formats.size()) refuse("block-compressed texture formats");
  exec::TexelFormat format = formats[index / 3];
  format.channels = 1U << (index % 3);
  require(format.bytes() == image.format.bytes());
  image.format = format;
}

exec::Sampler sampler_of(const abi::TextureDescription& description, const exec::Image& image) {
  if (description.srgb != 0) refuse("sRGB textures");
  if (description.seamless_cube != 0 && image.cube) refuse("seamless cube maps");
  const bool floating = image.format.kind == exec::TexelFormat::Kind::floating;
  exec::Sampler sampler{.linear_filter = description.linear_filter != 0,
                        .linear_between_levels = description.linear_between_levels != 0,
                        .normalized_coordinates = description.normalized_coordinates != 0,
                        .normalized_values = description.normalized_values != 0 && !floating,
                        .border = description.border,
                        .level_bias = description.level_bias,
                        .min_level = description.min_level,
                        .max_level = description.max_level};
  require(description.normalized_values == 0 || image.format.bits < 32, Error::invalid_norm_setting,
          "only 8-bit and 16-bit integers can be read as normalized floats");
  require(!sampler.linear_filter || floating || sampler.normalized_values, Error::invalid_filter_setting,
          "only a texture that is read as floats can be filtered");
  for (size_t axis = 0; axis < sampler.address_modes.size(); ++axis) {
    using Mode = exec::Sampler::AddressMode;
    require(static_cast<unsigned>(description.address_modes[axis]) <= static_cast<unsigned>(Mode::border));
    const auto mode = static_cast<Mode>(description.address_modes[axis]);
    // Wrapping and mirroring need normalized coordinates.
    sampler.address_modes[axis] = sampler.normalized_coordinates || mode == Mode::border ? mode : Mode::clamp;
  }
  return sampler;
}

uint64_t create(Runtime& runtime, const exec::Image& image, const exec::Sampler& sampler, const TextureObject& object) {
  const uint64_t handle = runtime.device.environment().textures.create(image, sampler);
  runtime.objects.textures[handle] = object;
  return handle;
}

const TextureObject& find(Runtime& runtime, uint64_t handle) {
  require(runtime.objects.textures.contains(handle));
  return runtime.objects.textures.at(handle);
}

}  // namespace

extern "C" {

Error cudaCreateTextureObject(uint64_t* handle, const abi::Resource* resource,
                              const abi::TextureDescription* description, const abi::ResourceView* view) {
  return call([&](Runtime& runtime) {
    TextureObject object{given(resource), given(description)};
    exec::Image image = image_of(runtime, object.resource);
    if (view != nullptr) apply_view(image, object.view.emplace(*view));
    given(handle) = create(runtime, image, sampler_of(object.description, image), object);
  });
}

Error cudaCreateSurfaceObject(uint64_t* handle, const abi::Resource* resource) {
  return call([&](Runtime& runtime) {
    require(given(resource).type == Type::array, Error::invalid_value, "a surface is made from an array");
    given(handle) = create(runtime, image_of(runtime, *resource), {}, {*resource});
  });
}

// Kernels that are already queued may still use it.
Error cudaDestroyTextureObject(uint64_t handle) {
  return call([&](Runtime& runtime) {
    if (runtime.objects.textures.erase(handle) == 0) return;
    runtime.retired_textures.push_back(handle);
    if (!runtime.device.idle()) return;
    for (const uint64_t retired : runtime.retired_textures) runtime.device.environment().textures.destroy(retired);
    runtime.retired_textures.clear();
  });
}

Error cudaDestroySurfaceObject(uint64_t handle) { return cudaDestroyTextureObject(handle); }

Error cudaGetTextureObjectResourceDesc(abi::Resource* resource, uint64_t handle) {
  return call([&](Runtime& runtime) { given(resource) = find(runtime, handle).resource; });
}

Error cudaGetSurfaceObjectResourceDesc(abi::Resource* resource, uint64_t handle) {
  return cudaGetTextureObjectResourceDesc(resource, handle);
}

Error cudaGetTextureObjectTextureDesc(abi::TextureDescription* description, uint64_t handle) {
  return call([&](Runtime& runtime) { given(description) = find(runtime, handle).description; });
}

Error cudaGetTextureObjectResourceViewDesc(abi::ResourceView* view, uint64_t handle) {
  return call([&](Runtime& runtime) {
    const auto& known = find(runtime, handle).view;
    if (!known) throw Failure{Error::invalid_value};
    given(view) = *known;
  });
}

Error cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels, const abi::ChannelFormat* format, int device) {
  return query([&](Runtime&) {
    require_device(device);
    texel_format(given(format));
    given(texels) = max_linear_texels;
  });
}

}  // extern "C"
}  // namespace warpsim::cuda
