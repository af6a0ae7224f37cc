// What is known of a kernel's parameters: their types as declared or from its mangled name, or else in PTX.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/program.h"
#include "sim/session/element.h"

namespace warpsim::session {

struct ParameterType {
  std::string text;                  // "float const*", "u64" or "24 bytes".
  bool is_pointer = false;           // False where PTX alone cannot tell one from an integer.
  const Element* element = nullptr;  // Of a scalar, or of what a pointer points to. Null if unknown.
};

// Of a C++ type such as "unsigned int" or "float const*". Null if unknown.
const Element* element_of_cpp(std::string_view base);

std::vector<ParameterType> parameter_types(const isa::Signature& signature);

// "scale(float*, int)"
std::string signature_text(const isa::Signature& signature);

// `typed` may be empty if there is only one. Throws std::invalid_argument, with no place, listing the kernels.
size_t find_kernel(const std::vector<isa::Signature>& kernels, const std::string& typed);

}  // namespace warpsim::session
