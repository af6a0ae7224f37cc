// Arrays and mipmapped arrays.
#include <algorithm>
#include <bit>

#include "sim/cuda/process.h"

namespace warpsim::cuda {
namespace {

enum Flag : uint8_t { layered = 1, surface = 2, cube = 4, gather = 8 };

constexpr size_t cube_faces = 6;
constexpr size_t max_side = 131072;

void check_extent(const abi::Extent& extent, unsigned flags) {
  if ((flags & ~0x3fU) != 0) refuse("sparse arrays or deferred mapping");
  const auto [width, height, depth] = extent;
  require(width > 0 && std::max({width, height, depth}) <= max_side);
  require((flags & layered) != 0 ? depth > 0 : height > 0 || depth == 0);
  if ((flags & cube) != 0)
    require(width == height && ((flags & layered) != 0 ? depth % cube_faces == 0 : depth == cube_faces));
}

// `levels` is clamped to those that the size has.
Array allocate(Runtime& runtime, const abi::ChannelFormat& format, const abi::Extent& extent, unsigned flags,
               unsigned levels) {
  check_extent(extent, flags);
  runtime.streams.refuse_during_strict_capture();
  const auto side = [](size_t length) { return static_cast<uint32_t>(std::max<size_t>(length, 1)); };
  exec::Image image{.layout = exec::Image::Layout::tiled,
                    .format = texel_format(format),
                    .size = {side(extent.width), side(extent.height), side(extent.depth)},
                    .layered = (flags & layered) != 0,
                    .cube = (flags & cube) != 0};
  const uint32_t longest = std::max({image.size.x, image.size.y, image.layered || image.cube ? 1 : image.size.z});
  image.levels = std::clamp<uint32_t>(levels, 1, std::bit_width(longest));
  image.address = address_of(runtime.storage.allocate({.bytes = image.storage_bytes()}));
  return {image, format, extent, flags};
}

Array level_of(const Array& whole, unsigned index) {
  const exec::Image image = whole.image.level(index);
  const abi::Extent extent{image.size.x, whole.extent.height == 0 ? 0 : image.size.y,
                           whole.extent.depth == 0 ? 0 : image.size.z};
  return {image, whole.format, extent, whole.flags, true};
}

}  // namespace

extern "C" {

Error cudaMalloc3DArray(Array** array, const abi::ChannelFormat* format, abi::Extent extent, unsigned flags) {
  return call([&](Runtime& runtime) {
    given(array) = runtime.objects.arrays.add(allocate(runtime, given(format), extent, flags, 1));
  });
}

Error cudaMallocArray(Array** array, const abi::ChannelFormat* format, size_t width, size_t height, unsigned flags) {
  return call([&](Runtime& runtime) {
    given(array) = runtime.objects.arrays.add(allocate(runtime, given(format), {width, height, 0}, flags, 1));
  });
}

Error cudaFreeArray(Array* array) {
  return call([&](Runtime& runtime) {
    if (array == nullptr || runtime.objects.arrays[array].is_level) return;
    free_after_queued_work(runtime, pointer_to(array->image.address));
    runtime.objects.arrays.remove(array);
  });
}

Error cudaMallocMipmappedArray(MipmappedArray** handle, const abi::ChannelFormat* format, abi::Extent extent,
                               unsigned levels, unsigned flags) {
  return call([&](Runtime& runtime) {
    MipmappedArray array{allocate(runtime, given(format), extent, flags, levels)};
    for (unsigned index = 0; index < array.whole.image.levels; ++index) {
      array.levels.push_back(runtime.objects.arrays.add(level_of(array.whole, index)));
    }
    given(handle) = runtime.objects.mipmapped_arrays.add(std::move(array));
  });
}

Error cudaGetMipmappedArrayLevel(Array** level, MipmappedArray* array, unsigned index) {
  return call([&](Runtime& runtime) {
    require(index < runtime.objects.mipmapped_arrays[array].levels.size());
    given(level) = array->levels[index];
  });
}

Error cudaFreeMipmappedArray(MipmappedArray* array) {
  return call([&](Runtime& runtime) {
    if (array == nullptr) return;
    const MipmappedArray freed = runtime.objects.mipmapped_arrays[array];
    free_after_queued_work(runtime, pointer_to(freed.whole.image.address));
    for (Array* level : freed.levels) runtime.objects.arrays.remove(level);
    runtime.objects.mipmapped_arrays.remove(array);
  });
}

Error cudaArrayGetInfo(abi::ChannelFormat* format, abi::Extent* extent, unsigned* flags, Array* handle) {
  return call([&](Runtime& runtime) {
    const Array& array = runtime.objects.arrays[handle];
    store_if_wanted(format, array.format);
    store_if_wanted(extent, array.extent);
    store_if_wanted(flags, array.flags);
  });
}

Error cudaGetChannelDesc(abi::ChannelFormat* format, Array* array) {
  return call([&](Runtime& runtime) { given(format) = runtime.objects.arrays[array].format; });
}

abi::ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, abi::ChannelFormat::Kind kind) {
  return {{x, y, z, w}, kind};
}

}  // extern "C"
}  // namespace warpsim::cuda
