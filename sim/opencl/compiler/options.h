// OpenCL's build options, as clang wants them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::opencl {

struct BuildOptions {
  // Both throw std::invalid_argument, with no place, for an option that is not OpenCL's.
  static BuildOptions from_words(const std::vector<std::string>& words);
  // Words are split at white space, except inside quotes.
  static BuildOptions from_text(std::string_view text);

  std::vector<std::string> clang_flags;
  uint32_t max_registers = 255;
  bool create_library = false;
  bool describe_arguments = false;
};

}  // namespace warpsim::opencl
