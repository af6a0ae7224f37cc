// The binary form of SPIR-V: a header, and then instructions, which are called statements here.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/passes/limits.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

namespace warpsim::isa::spirv {

using Id = uint32_t;
using passes::Problem;
using spv::Op;

[[noreturn]] void fail(const std::string& problem);
// Fails, saying that the module breaks SPIR-V's rules, unless the condition holds.
void require(bool condition, std::string_view otherwise);

// Such as "Workgroup", for the enumeration "StorageClass". It is the number, if the headers have no name for it.
std::string name_in(std::string_view enumeration, uint32_t value);
inline std::string name_of(Op op) { return "Op" + name_in("Op", static_cast<uint32_t>(op)); }

// The bits of one of SPIR-V's masks, or of several.
template <class... Masks>
constexpr uint32_t mask_of(Masks... masks) {
  return (static_cast<uint32_t>(masks) | ...);
}

struct Statement {
  // An operand, after the type and the result. These fail if there is no such operand.
  uint32_t operator[](size_t index) const;
  [[nodiscard]] std::span<const uint32_t> from(size_t index) const;
  [[nodiscard]] std::string text(size_t index) const;

  Op op = Op::OpNop;
  Id type = 0;
  Id result = 0;
  std::span<const uint32_t> operands;
  Id file = 0;  // The string that names its source file, and its line there; or zeros.
  uint32_t line = 0;
};

// A module's words, in the host's byte order.
std::vector<uint32_t> read_words(std::string_view bytes);
// They refer to the words, and have no lines yet.
std::vector<Statement> read_statements(std::span<const uint32_t> words);

}  // namespace warpsim::isa::spirv
