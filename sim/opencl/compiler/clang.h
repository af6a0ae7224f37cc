// Debian's clang and libclc. Where either is missing, a std::invalid_argument names its package.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "isa/binary/tools.h"

namespace warpsim::opencl {

// what() is the compiler's own message.
struct CompileError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// The path of libclc's built-in functions for this target.
std::string libclc();

// Runs clang for the simulated GPU. It reads `input` on its standard input, and `files` as isa::binary::tool_file.
// Throws CompileError.
isa::binary::ToolRun run_clang(const std::vector<std::string>& flags, std::string_view input,
                               const std::vector<std::string_view>& files = {});
// Only its output, which is cached. That is right only where it reads no file of the user's.
std::string run_clang_cached(const std::vector<std::string>& flags, std::string_view input,
                             const std::vector<std::string_view>& files = {});

}  // namespace warpsim::opencl
