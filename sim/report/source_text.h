// The text of the source files that a kernel's lines refer to.
#pragma once

#include <string>
#include <vector>

namespace warpsim::report {

// With no line ends. Empty if the file is not on this machine, or is not text.
std::vector<std::string> source_lines(const std::string& path);

}  // namespace warpsim::report
