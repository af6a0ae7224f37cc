// How the instruction set's enumerators are spelt in the text form.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/instruction.h"

namespace warpsim::isa {

// For Opcode, Type, Modifier, Special, Pipe and Route.
template <class Enum>
std::string_view name_of(Enum value);

template <class Enum>
std::optional<Enum> from_name(std::string_view name);

// In the order of their enumerators.
std::vector<Modifier> members_of(const Modifiers& modifiers);

// The operation with its modifiers and types, such as "setp.lt.and.s32".
std::string mnemonic_of(const Instruction& instruction);

}  // namespace warpsim::isa
