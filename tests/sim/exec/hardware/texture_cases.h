// The textures and coordinates that record_textures.cu samples on a GPU, and that the tests sample again.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "isa/machine.h"
#include "sim/exec/texture.h"

namespace warpsim::exec::test {

inline uint32_t scramble(uint64_t key) {
  key = (key + 1) * 0x9e37'79b9'7f4a'7c15;
  key = (key ^ key >> 31U) * 0xbf58'476d'1ce4'e5b9;
  return static_cast<uint32_t>((key ^ key >> 29U) >> 16U);
}

// From `low` to `high`, exactly alike on any host.
inline float between(float low, float high, uint64_t key) {
  return static_cast<float>(low + (double{high} - low) * (scramble(key) >> 8U) / (1U << 24U));
}

struct TextureCase {
  enum class Fill : uint8_t {
    weights,  // Ones and zeros, such that each channel shows the weight of one texel.
    similar,  // Floats between -1 and 1.
    varied,   // Floats of many magnitudes.
    bits,     // Anything, NaNs included.
    tiny,     // Subnormal floats and their neighbours.
  };
  enum class Fetch : uint8_t { plain, offset, level, gradients, gather, texel, extreme };

  std::string name;
  isa::Geometry geometry = isa::Geometry::d2;
  Fill fill = Fill::similar;
  Fetch fetch = Fetch::plain;
  Image image;
  Sampler sampler;

  [[nodiscard]] uint32_t channel(uint32_t level, isa::Dim3 at, uint32_t index) const {
    const uint64_t key = ((((uint64_t{level} << 8U | at.z) << 16U | at.y) << 16U | at.x) << 2U) | index;
    constexpr uint32_t sign_and_fraction = 0x807f'ffff;
    switch (fill) {
      case Fill::weights:
        return at.x % 2 + at.y % 2 * 2 == index && (at.z + level) % 2 == 0 ? 0x3f80'0000 : 0;
      case Fill::similar:
        return std::bit_cast<uint32_t>(between(-1, 1, key));
      case Fill::varied:
        return (scramble(key) & sign_and_fraction) | (112 + scramble(~key) % 32) << 23U;
      case Fill::tiny:
        return (scramble(key) & sign_and_fraction) | (scramble(~key) % 3) << 23U;
      case Fill::bits:
        break;
    }
    if (image.format.bits != 32 || scramble(~key) % 4 != 0) return scramble(key);
    return std::array{0x7f80'0000U, 0xff80'0000U, 0x7fc0'1234U, 0x8000'0000U}.at(scramble(key) % 4);
  }

  // One level, packed.
  [[nodiscard]] std::vector<std::byte> texels(uint32_t level, isa::Dim3 size) const {
    std::vector<std::byte> bytes(size.count() * image.format.bytes());
    const size_t width = image.format.bits / 8U;
    for (uint32_t i = 0; i < bytes.size() / width; ++i) {
      const uint32_t texel = i / image.format.channels;
      const uint32_t value =
          channel(level, {texel % size.x, texel / size.x % size.y, texel / size.x / size.y}, i % image.format.channels);
      std::memcpy(&bytes[i * width], &value, width);
    }
    return bytes;
  }

  // The layer, three coordinates, and then a level or the gradients.
  using Operands = std::array<uint32_t, 10>;
  [[nodiscard]] Operands operands(uint32_t sample) const {
    const uint64_t key = uint64_t{sample} * 16 + (1ULL << 60U);
    const std::array size{image.size.x, image.size.y, image.size.z};
    Operands words{scramble(key) % 5};
    for (unsigned axis = 0; axis < 3; ++axis) {
      const float extent = sampler.normalized_coordinates ? 1 : static_cast<float>(size.at(axis));
      const float margin = sampler.address_modes[0] == Sampler::AddressMode::clamp ? 0.125F : 1.25F;
      float value = image.cube ? between(-1, 1, key + 1 + axis)
                               : between(-margin * extent, (1 + margin) * extent, key + 1 + axis);
      if (fetch == Fetch::extreme && scramble(key + 4 + axis) % 2 == 0) {
        constexpr std::array extremes{0x7fc0'0000U, 0x7f80'0000U, 0xff80'0000U, 0x8000'0000U,
                                      0x8000'0001U, 0xb000'0000U, 0x3f80'0000U, 0xbf80'0000U,
                                      0x3f7f'ffffU, 0x3f00'0000U, 0x4000'0000U, 0x4640'e6b7U,
                                      0xc640'e6b7U, 0x5f00'0000U, 0xdf00'0000U, 0x3eaa'aaabU};
        value = std::bit_cast<float>(extremes.at(scramble(key + 7 + axis) % extremes.size()));
      }
      words.at(1 + axis) = fetch == Fetch::texel ? static_cast<int32_t>(value) : std::bit_cast<uint32_t>(value);
    }
    const float scale = fetch == Fetch::gradients ? between(0.01F, 0.3F, key + 10) : 0;
    for (unsigned i = 4; i < words.size(); ++i) {
      words.at(i) =
          std::bit_cast<uint32_t>(fetch == Fetch::gradients ? between(-scale, scale, ~key - i) : between(-1, 5, ~key));
    }
    return words;
  }

  // What Fetch::offset adds to x and y.
  static constexpr int x_offset = -3;
  static constexpr int y_offset = 2;
};

class TextureCases {
 public:
  TextureCases() {
    add_formats();
    add_address_modes();
    add_other_fetches();
    add_levels();
  }

  std::vector<TextureCase> cases;

 private:
  using enum Sampler::AddressMode;
  using enum TexelFormat::Kind;
  using enum TextureCase::Fetch;
  using enum TextureCase::Fill;
  using enum isa::Geometry;
  static constexpr std::array<isa::Dim3, 3> sizes{{{37, 1, 1}, {13, 10, 1}, {7, 6, 5}}};

  // Unless the caller changes it: four floats to a texel, filtered, and clamped.
  TextureCase& add(std::string name, isa::Geometry geometry, isa::Dim3 size, TextureCase::Fill fill,
                   TextureCase::Fetch fetch = plain) {
    const bool is_cube = geometry == cube || geometry == acube;
    return cases.emplace_back(
        TextureCase{std::move(name),
                    geometry,
                    fill,
                    fetch,
                    {.layout = Image::Layout::tiled,
                     .format = {floating, 32, 4},
                     .size = size,
                     .layered = isa::has_layer(geometry),
                     .cube = is_cube},
                    {.linear_filter = true, .normalized_coordinates = is_cube, .border = {0.25F, 0.5F, 0.75F, 1}}});
  }

  void add_formats() {
    for (const isa::Geometry geometry : {d1, d2, d3}) {
      const isa::Dim3 size = sizes.at(isa::axes_of(geometry) - 1);
      const std::string prefix = std::to_string(isa::axes_of(geometry)) + "d_";
      add(prefix + "weights", geometry, size, weights);
      add(prefix + "similar", geometry, size, similar);
      add(prefix + "varied", geometry, size, varied);
      add(prefix + "tiny", geometry, size, tiny);
      add(prefix + "special", geometry, size, bits);
      add(prefix + "f16", geometry, size, bits).image.format.bits = 16;
      for (const TexelFormat format :
           {TexelFormat{unsigned_int, 8, 4}, {signed_int, 8, 4}, {unsigned_int, 16, 4}, {signed_int, 16, 4}}) {
        for (const bool linear : {true, false}) {
          if (!linear && geometry != d2) continue;
          TextureCase& each = add(prefix + (format.kind == signed_int ? "snorm" : "unorm") +
                                      std::to_string(format.bits) + (linear ? "" : "_point"),
                                  geometry, size, bits);
          each.image.format = format;
          each.sampler.normalized_values = true;
          each.sampler.linear_filter = linear;
        }
      }
    }
  }

  void add_address_modes() {
    for (const auto& [mode, mode_name] :
         {std::pair{wrap, "wrap"}, {clamp, "clamp"}, {mirror, "mirror"}, {border, "border"}}) {
      for (const bool normalized : {false, true}) {
        const std::string prefix = std::string(mode_name) + (normalized ? "_normalized_" : "_");
        const size_t first = cases.size();
        add(prefix + "linear", d2, sizes[1], similar);
        add(prefix + "point", d2, sizes[1], similar).sampler.linear_filter = false;
        add(prefix + "wide", d2, {5001, 64, 1}, weights);
        add(prefix + "extreme_linear", d2, {12, 8, 1}, similar, extreme);
        add(prefix + "extreme_point", d2, {12, 8, 1}, similar, extreme).sampler.linear_filter = false;
        add(prefix + "1d", d1, sizes[0], similar);
        for (size_t i = first; i < cases.size(); ++i) {
          cases[i].sampler.address_modes.fill(mode);
          cases[i].sampler.normalized_coordinates = normalized;
        }
      }
    }
  }

  void add_other_fetches() {
    for (const auto& [format, name] : {std::pair{TexelFormat{floating, 32, 1}, "f32x1"},
                                       {{floating, 16, 2}, "f16x2"},
                                       {{signed_int, 8, 1}, "s8x1"},
                                       {{unsigned_int, 16, 2}, "u16x2"},
                                       {{signed_int, 32, 4}, "s32x4"}}) {
      TextureCase& in_array = add(std::string("point_") + name, d2, sizes[1], bits);
      in_array.image.format = format;
      in_array.sampler.linear_filter = false;
      in_array.sampler.address_modes.fill(border);
      TextureCase& in_memory = add(std::string("fetch_") + name, d1, sizes[0], bits, texel);
      in_memory.image.format = format;
      in_memory.image.layout = Image::Layout::linear;
      in_memory.sampler.linear_filter = false;
    }
    TextureCase& bordered = add("border_unorm8", d2, sizes[1], bits);
    bordered.image.format = {unsigned_int, 8, 4};
    bordered.sampler.normalized_values = true;
    bordered.sampler.address_modes.fill(border);
    add("point_tiny", d2, sizes[1], tiny).sampler.linear_filter = false;
    add("offset", d2, sizes[1], similar, offset);
    add("gather", d2, sizes[1], similar, gather);
    add("layers_1d", a1d, {37, 1, 3}, similar);
    add("layers_2d", a2d, {13, 10, 3}, similar);
    add("cube_weights", cube, {8, 8, 6}, weights);
    add("cube_linear", cube, {8, 8, 6}, similar);
    add("cube_point", cube, {8, 8, 6}, similar).sampler.linear_filter = false;
    add("cube_wrap", cube, {8, 8, 6}, similar).sampler.address_modes.fill(wrap);
    add("cube_border", cube, {8, 8, 6}, similar).sampler.address_modes.fill(border);
    add("layers_1d_border", a1d, {37, 1, 3}, similar).sampler.address_modes.fill(border);
    for (const uint32_t width : {9001, 20001, 100001}) {
      add("normalized_" + std::to_string(width), d2, {width, 2, 1}, weights).sampler.normalized_coordinates = true;
    }
    add("cube_layers", acube, {8, 8, 18}, similar).sampler.linear_filter = false;
  }

  void add_levels() {
    for (const TextureCase::Fetch fetch : {level, gradients, plain}) {
      const std::string prefix = fetch == level ? "level_" : fetch == gradients ? "gradients_" : "base_";
      const size_t first = cases.size();
      add(prefix + "point_weights", d2, {32, 16, 1}, weights, fetch).sampler = {.linear_between_levels = true};
      add(prefix + "nearest", d2, {32, 16, 1}, similar, fetch);
      add(prefix + "weights", d2, {32, 16, 1}, weights, fetch).sampler.linear_between_levels = true;
      add(prefix + "trilinear", d2, {37, 21, 1}, similar, fetch).sampler.linear_between_levels = true;
      add(prefix + "biased", d2, {32, 16, 1}, weights, fetch).sampler = {
          .linear_between_levels = true, .level_bias = 0.7F, .min_level = 0.3F, .max_level = 2.6F};
      add(prefix + "3d", d3, {16, 16, 16}, similar, fetch).sampler.linear_between_levels = true;
      for (size_t i = first; i < cases.size(); ++i) {
        cases[i].image.levels = 5;
        cases[i].sampler.normalized_coordinates = true;
        if (cases[i].sampler.max_level == 0) cases[i].sampler.max_level = 4;
      }
    }
  }
};

inline std::vector<TextureCase> texture_cases() { return TextureCases().cases; }

}  // namespace warpsim::exec::test
