// What the text form's parser and printer must agree on.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/program.h"

namespace warpsim::isa::text {

// The register, predicate or convergence barrier that a word such as r4, urz, p0 or b1 names.
std::optional<Operand> register_named(std::string_view word);
std::string register_name(const Operand& operand);

// How a number is read at a source's position. It also gives the width of a source that does not state one.
Type source_type(const Instruction& instruction, size_t position);

// The code address of kernel.code[index], unless it states another.
uint32_t default_address(const Kernel& kernel, size_t index);

// Where a parameter goes after `end` bytes of others, unless it states another offset.
uint32_t default_offset(const Parameter& parameter, uint32_t end);

}  // namespace warpsim::isa::text
