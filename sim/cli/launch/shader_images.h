// The images that a shader is given: what its declarations make of an argument's shape and type.
#pragma once

#include <string>

#include "isa/spirv/interface.h"
#include "sim/cli/launch/storage.h"

namespace warpsim::cli {

struct BoundImage {
  const Object* object;
  isa::spirv::ImageDescriptor descriptor;
};

// A launch file's texture keeps its own sampler. Throws std::invalid_argument, with no place.
BoundImage bind_image(const Argument& argument, const std::string& name, const isa::spirv::ImageShape& shape,
                      const exec::Sampler& sampler, Storage& storage);

// Such as "u8x64x64x4=random".
std::string example_image(const isa::spirv::ImageShape& shape);

}  // namespace warpsim::cli
