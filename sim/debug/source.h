// A kernel's name, lines and instructions, as they are shown.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"

namespace warpsim::debug {

// Read once. Empty if the file is not on this machine.
const std::vector<std::string>& lines_of(const std::string& path);
// Empty if it has no line.
std::string file_of(const isa::Kernel& kernel, uint32_t pc);
// "reduce.cu:12", or else the code address.
std::string place_of(const isa::Kernel& kernel, uint32_t pc);
// The place with the line's text.
std::string line_text(const isa::Kernel& kernel, uint32_t pc);
// "0x0090  st.shared.b32 [r0], r3"
std::string instruction_text(const isa::Kernel& kernel, uint32_t pc);
// Whether a path ends in the file name that was typed.
bool names_file(std::string_view typed, std::string_view path);

// Its name with no parameters, and with no template arguments either if they are long.
std::string title_of(const isa::Kernel& kernel);

// "tile", of the variable "transpose(float*)::tile".
std::string plain_name(const std::string& mangled);

}  // namespace warpsim::debug
