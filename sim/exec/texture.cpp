#include "sim/exec/texture.h"

#include <algorithm>
#include <cstring>

namespace warpsim::exec {
namespace {

// Calls `copy(image bytes, position in the row)` for each piece of a row that is contiguous in memory.
template <class Copy>
void for_each_piece(const Image& image, const Memory& memory, uint64_t x, uint32_t y, uint32_t z, uint64_t count,
                    Copy copy) {
  const std::span<std::byte> storage = memory.bytes(image.address, image.level_bytes());
  if (storage.empty()) return;
  for (uint64_t done = 0; done < count;) {
    const uint64_t room = image.is_tiled() ? Image::piece_bytes - (x + done) % Image::piece_bytes : count;
    const uint64_t bytes = std::min(room, count - done);
    copy(storage.subspan(image.offset(x + done, y, z), bytes), done);
    done += bytes;
  }
}

}  // namespace

uint64_t Image::row_bytes() const {
  const uint64_t packed = uint64_t{size.x} * format.bytes();
  if (is_tiled()) return round_up(packed, tile_width);
  return layout == Layout::pitched ? pitch : packed;
}

uint64_t Image::level_bytes() const {
  // The last row of a pitched image may end with its last texel.
  return slice_rows() * row_bytes() * size.z -
         (layout == Layout::pitched ? pitch - uint64_t{size.x} * format.bytes() : 0);
}

uint64_t Image::storage_bytes() const {
  const Image last = level(levels - 1);
  return last.address - address + last.level_bytes();
}

Image Image::level(uint32_t index) const {
  Image image = *this;
  image.levels = 1;
  for (; index > 0; --index) {
    image.address += round_up(image.level_bytes(), uint64_t{tile_width} * tile_height);
    image.size = {std::max(image.size.x / 2, 1U), std::max(image.size.y / 2, 1U),
                  layered || cube ? size.z : std::max(image.size.z / 2, 1U)};
  }
  return image;
}

uint64_t Image::offset(uint64_t x, uint32_t y, uint32_t z) const {
  return z * slice_rows() * row_bytes() +
         (is_tiled() ? tiled_x(x) + tiled_y(uint64_t{y}, row_bytes()) : y * row_bytes() + x);
}

void Image::write_row(const Memory& memory, uint64_t x, uint32_t y, uint32_t z, const std::byte* from,
                      uint64_t count) const {
  for_each_piece(*this, memory, x, y, z, count, [&](std::span<std::byte> piece, uint64_t done) {
    std::memcpy(piece.data(), from + done, piece.size());
  });
}

void Image::read_row(const Memory& memory, uint64_t x, uint32_t y, uint32_t z, std::byte* to, uint64_t count) const {
  for_each_piece(*this, memory, x, y, z, count, [&](std::span<std::byte> piece, uint64_t done) {
    std::memcpy(to + done, piece.data(), piece.size());
  });
}

uint32_t Textures::create(const Image& image, const Sampler& sampler) {
  if (unused_handles_.empty()) {
    textures_.emplace_back();
    unused_handles_.push_back(static_cast<uint32_t>(textures_.size()));
  }
  const uint32_t handle = unused_handles_.back();
  unused_handles_.pop_back();
  textures_[handle - 1] = {image, sampler};
  return handle;
}

bool Textures::destroy(uint32_t handle) {
  if (find(handle) == nullptr) return false;
  textures_[handle - 1].reset();
  unused_handles_.push_back(handle);
  return true;
}

const Texture* Textures::find(uint32_t handle) const {
  if (handle - 1 >= textures_.size()) return nullptr;
  const std::optional<Texture>& texture = textures_[handle - 1];
  return texture ? &*texture : nullptr;
}

}  // namespace warpsim::exec
