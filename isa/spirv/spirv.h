// The SPIR-V front end, for Vulkan's compute shaders.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "isa/program.h"
#include "isa/spirv/interface.h"

namespace warpsim::isa::spirv {

struct Source {
  std::string bytes;  // In either byte order.
  std::string file;   // Names the module in messages, where it has no line information.
};

struct Options {
  uint32_t max_registers = 255;
  // Values for specialisation constants: a constant's name or id, and a number, `true` or `false`.
  std::vector<std::pair<std::string, std::string>> specialisations;
  // For the sides of a workgroup that are specialisation constants. Zeros leave them as they are.
  Dim3 block{0, 0, 0};
  // Names in the order of their declarations, by which HLSL's resources are bound if their numbers are not distinct.
  std::vector<std::string> declared;
  std::string compiler;  // What made the modules, if that is known.
};

// Each compute entry point is a kernel.
class Shaders : public Program {
 public:
  [[nodiscard]] virtual const Interface& interface(size_t kernel) const = 0;
};

// Any bytes give either shaders or a std::invalid_argument, and so does lowering them.
std::unique_ptr<Shaders> parse(const std::vector<Source>& sources, const Options& options = {});

}  // namespace warpsim::isa::spirv
