// The reference to the instruction set, generated from its definitions.
#pragma once

#include <string>

namespace warpsim::isa {

// In Markdown: a table for each family, then the types, special registers and pipes. It is the end of docs/isa.md.
std::string reference();

}  // namespace warpsim::isa
