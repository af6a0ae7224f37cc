// A kernel's source: its lines as they are shown, and what its declarations say. The code that warpsim runs carries
// line numbers and no other debugging information, so names and types are read from the text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"
#include "sim/session/element.h"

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

// Such as "unsigned char", "uint32_t" or "f32". Null for anything else.
const session::Element* type_named(const std::string& name);

// One for each parameter; empty where it is not known.
std::vector<std::string> parameter_names(const isa::Kernel& kernel);

struct Declaration {
  const session::Element* element = nullptr;  // Null for a struct or a template's parameter.
  bool external = false;
};
// Of a __shared__, __device__ or __constant__ variable. Of several, the one that the kernel most likely means.
std::optional<Declaration> declaration_of(const isa::Kernel& kernel, std::string_view name);

}  // namespace warpsim::debug
