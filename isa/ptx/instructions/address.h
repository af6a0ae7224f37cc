// The state spaces and addresses of the instructions that reach memory.
#pragma once

#include <optional>
#include <vector>

#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {

// Nothing stands for the generic space.
std::optional<Space> take_space(Translator& t);

struct Address {
  Modifiers space;  // Empty if it is generic.
  Arg base;
  Arg offset;  // An immediate; or in a constant bank, a constant.

  // The machine's three address operands, and then these.
  [[nodiscard]] std::vector<Arg> followed_by(const std::vector<Arg>& rest = {}) const;
};

// Reads an operand in brackets.
Address read_address(Translator& t, size_t operand, std::optional<Space> space);

// The same for an instruction that reaches only shared memory, though perhaps by a generic address.
Address read_shared_address(Translator& t, size_t operand, std::optional<Space> space);

// Takes the suffixes that only advise the caches. Returns whether one of them adds an operand.
bool take_cache_hints(Translator& t);

// Takes the suffixes that order an access, as the machine's modifiers.
Modifiers take_ordering(Translator& t);

}  // namespace warpsim::isa::ptx
