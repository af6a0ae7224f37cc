// The text form of the instruction set (.isa). It round-trips, and code in it runs in exactly the order written.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "isa/program.h"

namespace warpsim::isa {

// `file` names the text in messages and source lines.
std::unique_ptr<Program> parse_text(std::string_view text, const std::string& file);

// Its meaning alone, on one line. A kernel has the costs too.
std::string to_text(const Instruction& instruction);
std::string to_text(const Kernel& kernel);
std::string to_text(const Variable& variable);

}  // namespace warpsim::isa
