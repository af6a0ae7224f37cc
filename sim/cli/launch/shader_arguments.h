// Turns a launch's arguments into the bytes that a shader reads: its bindings in order, and then its push constants.
#pragma once

#include <set>
#include <string>

#include "isa/spirv/interface.h"
#include "sim/cli/launch/packing.h"

namespace warpsim::cli {

// For the launches of one plan, in their order.
class ShaderPacker {
 public:
  explicit ShaderPacker(Storage& storage) : storage_(storage) {}

  // Throws std::invalid_argument, showing what the shader takes.
  PackedArguments pack(const LaunchPlan& launch, const isa::spirv::Interface& interface);

 private:
  Storage& storage_;
  std::set<const Object*> written_;  // The buffers that a launch so far may have changed.
};

// Null unless the kernel is a shader.
const isa::spirv::Interface* shader_interface(const isa::Program& program, size_t kernel);

// "the shader takes", and a line for each thing, with an example of its arguments.
std::string describe(const isa::spirv::Interface& interface);

}  // namespace warpsim::cli
