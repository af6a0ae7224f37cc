// CUDA C++, through NVIDIA's compiler. A missing compiler or a failed compilation is a std::invalid_argument.
#pragma once

#include <string>

#include "sim/cli/source/source.h"
#include "sim/session/temporary_folder.h"

namespace warpsim::cli {

// Whether CUDA C++ text mentions `main(`, outside comments and strings.
bool has_main(const std::string& text);

std::string compile_fat_binary(const Source& source);
// Returns the program's path, in `folder`.
std::string compile_program(const Source& source, const session::TemporaryFolder& folder);

}  // namespace warpsim::cli
