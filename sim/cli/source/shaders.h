// Compute shaders: GLSL and HLSL by way of glslang, and SPIR-V.
#pragma once

#include <memory>
#include <string>

#include "isa/program.h"
#include "sim/cli/source/source.h"

namespace warpsim::cli {

// By its extension. Those of other stages count, so that they can be refused by name.
bool is_shader(const std::string& path);

// The compiler's own messages go to stderr. All bad input is a std::invalid_argument.
std::unique_ptr<isa::Program> load_shaders(const Source& source);

}  // namespace warpsim::cli
