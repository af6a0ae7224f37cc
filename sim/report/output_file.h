// Files that a run writes: checked before it starts, and written whole or not at all.
#pragma once

#include <functional>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::report {

inline constexpr std::string_view standard_output = "-";

struct BadOutputPath : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// Throws BadOutputPath if `path` could not be written, or is one of the files to `keep`. Changes nothing.
void check_output_path(const std::string& path, const std::vector<std::string>& keep = {});

// Replaces the file once `write` has returned, and keeps its permissions. A device or a pipe is written directly.
// Throws BadOutputPath.
void write_output(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace warpsim::report
