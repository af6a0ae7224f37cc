// Where an instruction's operands may come from. It has room for one that is not an ordinary register: an immediate or
// a uniform register. sm_90's code reads no constant directly, but loads it first.
#pragma once

#include <cstdint>

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

enum class Place : uint8_t {
  field,      // Part of the instruction, and left as it is.
  contested,  // Competes for the one place.
  uniform,    // A register of either kind.
  registers,  // Only an ordinary register.
};

Place place_of(const Function& function, const Node& node, size_t index);

// Whether the zero register will do for it.
bool is_nothing(const Arg& arg);

// An immediate has 32 bits, which for an f64 are its high word.
bool fits_as_immediate(const Function& function, const Node& node, const Arg& arg);

}  // namespace warpsim::isa::passes
