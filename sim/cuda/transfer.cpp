// Checks copies and fills, and carries them out.
#include "sim/cuda/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sim/cuda/runtime.h"

namespace warpsim::cuda {
namespace {

using abi::CopyKind;
using Home = Region::Home;

size_t volume(const abi::Extent& extent) { return extent.width * extent.height * extent.depth; }

bool is_empty(const abi::Extent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

bool fits(size_t start, size_t length, size_t size) { return start <= size && length <= size - start; }

// count * stride + rest. Fails the call on overflow.
size_t span_of(size_t count, size_t stride, size_t rest) {
  size_t result = 0;
  require(!__builtin_mul_overflow(count, stride, &result) && !__builtin_add_overflow(result, rest, &result));
  return result;
}

Home home_of(exec::Allocation::Kind kind) {
  if (kind == Storage::Kind::device) return Home::device;
  return kind == Storage::Kind::managed ? Home::managed : Home::pinned;
}

Region array_region(const exec::Image& image, const abi::Position& at, const abi::Extent& extent) {
  require(fits(at.x, extent.width, size_t{image.size.x} * image.format.bytes()) &&
              fits(at.y, extent.height, image.size.y) && fits(at.z, extent.depth, image.size.z),
          Error::invalid_value, "the copy does not fit in the array");
  return {.home = Home::device, .address = image.address, .image = image, .origin = at};
}

// `role` is for messages.
Region memory_region(const exec::Memory& memory, const abi::CopySide& side, const abi::Extent& extent,
                     const char* role) {
  const auto& [pointer, pitch, width, height] = side.memory;
  const abi::Position& at = side.position;
  if (pointer == nullptr) throw Failure{Error::invalid_value, fmt::format("the {} is a null pointer", role)};
  require((extent.height == 1 && extent.depth == 1) || extent.width <= pitch, Error::invalid_pitch,
          "the rows are wider than their pitch");
  require(extent.depth == 1 || fits(at.y, extent.height, height));

  Region region{.pitch = pitch, .slice_pitch = span_of(height, pitch, 0)};
  region.address = address_of(pointer) + span_of(at.z, region.slice_pitch, span_of(at.y, pitch, at.x));
  region.bytes = static_cast<std::byte*>(pointer_to(region.address));
  const size_t size = span_of(extent.depth - 1, region.slice_pitch, span_of(extent.height - 1, pitch, extent.width));
  const exec::Allocation* allocation = memory.find(region.address);
  if (allocation == nullptr) {
    if (!memory.in_device_range(region.address)) return region;
    throw Failure{Error::invalid_value, fmt::format("the {} is device memory that is freed or never allocated", role)};
  }
  if (!fits(region.address - allocation->address, size, allocation->size)) {
    throw Failure{Error::invalid_value,
                  fmt::format("the {}, {} bytes from offset {}, overruns its allocation of {} bytes", role, size,
                              region.address - allocation->address, allocation->size)};
  }
  region.home = home_of(allocation->kind);
  region.bytes = memory.bytes(region.address, size).data();
  return region;
}

Region region_of(Runtime& runtime, const abi::CopySide& side, const abi::Extent& extent, const char* role) {
  if (side.array == nullptr) return memory_region(runtime.storage.memory(), side, extent, role);
  require(side.memory.pointer == nullptr);
  return array_region(runtime.objects.arrays[side.array].image, side.position, extent);
}

void note_row(const exec::Memory& memory, const Region& to, const Region& from, size_t y, size_t z, size_t width) {
  const exec::Address target = to.home == Home::pageable ? 0 : to.row_address(y, z);
  if (from.home != Home::pageable && !from.image) {
    memory.note_copied(target, from.row_address(y, z), width);
  } else if (target != 0) {
    memory.note_written(target, width);
  }
}

void copy_rows(const exec::Memory& memory, const Region& to, const Region& from, const abi::Extent& extent) {
  if (is_empty(extent)) return;
  std::vector<std::byte> buffer(from.image ? extent.width : 0);
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) {
      if (from.image) {
        from.image->read_row(memory, from.origin.x, from.origin.y + y, from.origin.z + z, buffer.data(), extent.width);
      }
      const std::byte* row = from.image ? buffer.data() : from.row(y, z);
      if (to.image) {
        to.image->write_row(memory, to.origin.x, to.origin.y + y, to.origin.z + z, row, extent.width);
      } else {
        std::memmove(to.row(y, z), row, extent.width);
        note_row(memory, to, from, y, z, extent.width);
      }
    }
  }
  if (to.image) memory.note_written(to.image->address, to.image->storage_bytes());
}

gpu::Task::Path path_between(const Region& from, const Region& to) {
  using enum gpu::Task::Path;
  if (from.on_host()) return to.on_host() ? none : to_device;
  return to.on_host() ? to_host : within_device;
}

void* symbol_range(Runtime& runtime, const void* symbol, size_t bytes, size_t offset) {
  const auto [address, size] = runtime.loader.variable(symbol);
  require(fits(offset, bytes, size), Error::invalid_value, "the copy overruns the variable");
  return pointer_to(address + offset);
}

}  // namespace

Copy::Copy(Runtime& runtime, const abi::CopyParameters& given) : parameters(given) {
  const abi::Extent& extent = given.extent;
  const CopyKind kind = given.kind;
  require(kind >= CopyKind::host_to_host && kind <= CopyKind::inferred, Error::invalid_copy_direction);
  if (is_empty(extent)) return;
  from = region_of(runtime, given.from, extent, "source");
  to = region_of(runtime, given.to, extent, "destination");

  const bool from_device = kind == CopyKind::device_to_host || kind == CopyKind::device_to_device;
  const bool to_device = kind == CopyKind::host_to_device || kind == CopyKind::device_to_device;
  require(kind == CopyKind::inferred || ((from_device || !from.image) && (to_device || !to.image)),
          Error::invalid_copy_direction, "an array is on the device, but the direction says otherwise");
  require(!from_device || from.home != Home::pageable, Error::invalid_value,
          "the direction says that the source is on the device, but it is host memory");
  require(!to_device || to.home != Home::pageable, Error::invalid_value,
          "the direction says that the destination is on the device, but it is host memory");
}

void Copy::stage(const exec::Memory& memory) {
  const abi::Extent& extent = parameters.extent;
  staged = std::make_shared<std::vector<std::byte>>(volume(extent));
  const Region buffer{.bytes = staged->data(), .pitch = extent.width, .slice_pitch = extent.width * extent.height};
  copy_rows(memory, buffer, from, extent);
  from = buffer;
}

gpu::Task Copy::task(const exec::Memory& memory) const {
  return {.effect = [&memory, copy = *this] { copy_rows(memory, copy.to, copy.from, copy.parameters.extent); },
          .path = path_between(from, to),
          .bytes = volume(parameters.extent),
          .written = to.on_host() ? 0 : to.address};
}

abi::CopyParameters Copy::in_elements() const {
  abi::CopyParameters copy = parameters;
  if (from.image) copy.from.position.x /= from.image->format.bytes();
  if (to.image) copy.to.position.x /= to.image->format.bytes();
  if (const auto& image = from.image ? from.image : to.image) copy.extent.width /= image->format.bytes();
  return copy;
}

Fill::Fill(Runtime& runtime, const abi::FillParameters& given, size_t depth, size_t slice_rows)
    : parameters(given), extent{span_of(given.width, given.element_bytes, 0), given.height, depth} {
  require(given.element_bytes == 1 || given.element_bytes == 2 || given.element_bytes == 4);
  if (is_empty(extent)) return;
  require(given.height == 1 || extent.width <= given.pitch, Error::invalid_value,
          "the rows are wider than their pitch");
  to = memory_region(runtime.storage.memory(), pitched_side(given.to, given.pitch, slice_rows), extent, "destination");
  require(to.home != Home::pageable, Error::invalid_value, "the destination is not memory that CUDA allocated");
}

gpu::Task Fill::task(const exec::Memory& memory) const {
  if (is_empty(extent)) return {.effect = [] {}};
  const auto effect = [&memory, fill = *this] {
    const auto [width, height, depth] = fill.extent;
    const unsigned element = fill.parameters.element_bytes;
    for (size_t index = 0; index < height * depth; ++index) {
      std::byte* row = fill.to.row(index % height, index / height);
      memory.note_written(fill.to.row_address(index % height, index / height), width);
      if (element == 1) {
        std::memset(row, static_cast<int>(fill.parameters.value), width);
      } else {
        for (size_t x = 0; x < width; x += element) std::memcpy(row + x, &fill.parameters.value, element);
      }
    }
  };
  return {.effect = effect,
          .path = to.on_host() ? gpu::Task::Path::to_host : gpu::Task::Path::within_device,
          .bytes = volume(extent),
          .written = to.on_host() ? 0 : to.address};
}

abi::CopyParameters in_bytes(Runtime& runtime, abi::CopyParameters copy) {
  size_t element = 0;
  for (abi::CopySide* side : {&copy.from, &copy.to}) {
    if (side->array == nullptr) continue;
    const size_t bytes = runtime.objects.arrays[side->array].image.format.bytes();
    require(element == 0 || element == bytes);
    element = bytes;
    side->position.x = span_of(side->position.x, bytes, 0);
  }
  copy.extent.width = span_of(copy.extent.width, std::max<size_t>(element, 1), 0);
  return copy;
}

abi::CopySide pitched_side(const void* pointer, size_t pitch, size_t height) {
  return {.memory = {pointer_to(address_of(pointer)), pitch, pitch, height}};
}

abi::CopyParameters linear_copy(void* to, const void* from, size_t bytes, CopyKind kind) {
  return {pitched_side(from, 0, 0), pitched_side(to, 0, 0), {bytes, 1, 1}, kind};
}

abi::CopyParameters copy_to_symbol(Runtime& runtime, const void* symbol, const void* from, size_t bytes, size_t offset,
                                   CopyKind kind) {
  void* to = symbol_range(runtime, symbol, bytes, offset);
  require(kind != CopyKind::host_to_host && kind != CopyKind::device_to_host, Error::invalid_copy_direction);
  return linear_copy(to, from, bytes, kind);
}

abi::CopyParameters copy_from_symbol(Runtime& runtime, void* to, const void* symbol, size_t bytes, size_t offset,
                                     CopyKind kind) {
  const void* from = symbol_range(runtime, symbol, bytes, offset);
  require(kind != CopyKind::host_to_host && kind != CopyKind::host_to_device, Error::invalid_copy_direction);
  return linear_copy(to, from, bytes, kind);
}

}  // namespace warpsim::cuda
