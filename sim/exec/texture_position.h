// From a fetch's operands to a place in a texture: the layer or cube face, the coordinates in it, and the level.
#pragma once

#include <array>

#include "isa/machine.h"
#include "sim/exec/texture.h"

namespace warpsim::exec {

// The bits in the fraction of a filter's weights.
inline constexpr unsigned weight_bits = 8;

struct TexturePosition {
  unsigned axes = 1;
  std::array<isa::Row, 3> coordinates;
  isa::Row slice;  // Unless there are three axes.
  isa::Row level;  // With a fraction of `weight_bits`. Only for a texture that has levels.
};

void locate(const Texture& texture, const isa::TextureFetch& fetch, isa::LaneMask lanes, TexturePosition& position);

// A channel of the border colour, as a texel's is loaded: a float's bits, or an integer.
uint32_t border_texel(const Texture& texture, unsigned channel);

}  // namespace warpsim::exec
