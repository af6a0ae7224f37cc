// Files that a run writes: checked before it starts, and written whole or not at all.
#pragma once

#include <cstdio>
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

// A kind of output.
struct OutputFormat {
  std::string_view name;
  std::string_view extensions;  // Between spaces.
  std::string_view start;       // Of every one that warpsim writes.
};

inline constexpr OutputFormat json_output{"JSON", ".json", "{"};
inline constexpr OutputFormat html_output{"HTML", ".html .htm", "<!DOCTYPE html>"};

// Throws BadOutputPath if `path` could not be written, is one of the files to `keep`, or holds something that is not
// of that format by its name or its start, as in `run --json kernel.ptx`. Changes nothing.
void check_output_path(const std::string& path, const OutputFormat& format, const std::vector<std::string>& keep = {});

// Replaces the file once `write` has returned, and keeps its permissions. A device or a pipe is written directly.
// Throws BadOutputPath.
void write_output(const std::string& path, const std::function<void(std::ostream&)>& write);

// Text for a person. If its reader has gone, as under `| head`, the run still goes on to write its files.
inline void say(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

}  // namespace warpsim::report
