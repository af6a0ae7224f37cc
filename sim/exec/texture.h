// Images in global memory, and the texture and surface objects through which kernels reach them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "isa/program.h"
#include "sim/exec/memory.h"

namespace warpsim::exec {

struct TexelFormat {
  enum class Kind : uint8_t { unsigned_int, signed_int, floating };

  Kind kind = Kind::floating;
  uint8_t bits = 32;     // Per channel: 8, 16 or 32.
  uint8_t channels = 1;  // 1, 2 or 4.

  [[nodiscard]] uint32_t bytes() const { return bits / 8U * channels; }
};

struct Image {
  // CUDA arrays are `tiled`, so that texels that are near in any direction share cache lines.
  enum class Layout : uint8_t { linear, pitched, tiled };

  Address address = 0;
  Layout layout = Layout::linear;
  TexelFormat format;
  isa::Dim3 size;  // In texels. For a layered image or a cube map, z counts layers times faces.
  uint64_t pitch = 0;
  bool layered = false;
  bool cube = false;
  uint32_t levels = 1;

  // A tile is 64 bytes by 8 rows, as on hardware. Its sectors are 16 bytes by 2 rows, and its lines 32 bytes by 4.
  static constexpr uint32_t tile_width = 64;
  static constexpr uint32_t tile_height = 8;
  static constexpr uint32_t piece_bytes = 16;
  static constexpr uint32_t cube_faces = 6;
  // What byte x of a row, and row y, each add to an offset.
  template <class T>
  static T tiled_x(T x) {
    return x / 32 * 256 + x / 16 % 2 * 32 + x % 16;
  }
  template <class T>
  static T tiled_y(T y, T bytes_in_row) {
    return y / tile_height * tile_height * bytes_in_row + y / 2 % 4 * 64 + y % 2 * 16;
  }

  [[nodiscard]] bool is_tiled() const { return layout == Layout::tiled && size.y > 1; }
  // With their padding.
  [[nodiscard]] uint64_t row_bytes() const;
  [[nodiscard]] uint64_t slice_rows() const { return is_tiled() ? round_up(size.y, tile_height) : size.y; }
  [[nodiscard]] uint64_t level_bytes() const;
  [[nodiscard]] uint64_t storage_bytes() const;  // Of all levels.
  [[nodiscard]] Image level(uint32_t index) const;
  // From `address` to byte x of row (y, z).
  [[nodiscard]] uint64_t offset(uint64_t x, uint32_t y, uint32_t z) const;
  // Copy `count` bytes of row (y, z), from byte x on.
  void write_row(const Memory& memory, uint64_t x, uint32_t y, uint32_t z, const std::byte* from, uint64_t count) const;
  void read_row(const Memory& memory, uint64_t x, uint32_t y, uint32_t z, std::byte* to, uint64_t count) const;
};

struct Sampler {
  enum class AddressMode : uint8_t { wrap, clamp, mirror, border };

  std::array<AddressMode, 3> address_modes{AddressMode::clamp, AddressMode::clamp, AddressMode::clamp};
  bool linear_filter = false;
  bool linear_between_levels = false;
  bool normalized_coordinates = false;
  bool normalized_values = false;  // Integers are read as floats in [0, 1] or [-1, 1].
  std::array<float, 4> border{};
  float level_bias = 0;
  float min_level = 0;
  float max_level = 0;
};

struct Texture {
  Image image;
  Sampler sampler;
};

class Textures {
 public:
  // Returns a handle, never zero. A surface is an image whose sampler is not used.
  uint32_t create(const Image& image, const Sampler& sampler = {});
  bool destroy(uint32_t handle);
  [[nodiscard]] const Texture* find(uint32_t handle) const;
  // By handle, less one.
  [[nodiscard]] const std::vector<std::optional<Texture>>& all() const { return textures_; }

 private:
  std::vector<std::optional<Texture>> textures_;
  std::vector<uint32_t> unused_handles_;
};

}  // namespace warpsim::exec
