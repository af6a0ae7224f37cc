// What OpenCL C says of a kernel and PTX does not: its arguments as they were declared, and its attributes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"

namespace warpsim::opencl {

struct ArgumentInfo {
  enum class Space : uint8_t { private_, global, constant, local };  // As clang numbers them.

  std::string name;
  Space space = Space::private_;  // Of what a pointer points to.
  std::string type;               // "real4*"
  std::string base_type;          // Likewise, with typedefs resolved.
  std::string qualifiers;         // "restrict const"
};

struct KernelInfo {
  std::string name;
  std::vector<ArgumentInfo> arguments;
  std::string attributes;  // "reqd_work_group_size(8,8,1) vec_type_hint(float4)"
  std::optional<isa::Dim3> required_block;
};

// From the metadata in LLVM's text for a compiled source.
std::vector<KernelInfo> kernels_in(std::string_view llvm_text);

}  // namespace warpsim::opencl
