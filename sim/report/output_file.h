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
  std::string_view start;  // A regular expression for the first bytes of any that a version of warpsim has written.
};

inline constexpr OutputFormat json_output{"a warpsim report", R"(\{\s*"format": ?\d+,\s*"status":)"};
inline constexpr OutputFormat html_output{
    "a warpsim page", R"(<!DOCTYPE html>(\r?\n<.*>)+\s+<meta http-equiv="Content-Security-Policy"\s+content=)"
                      R"("default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:")"};

// Throws BadOutputPath if `path` could not be written, is one of the files to `keep`, or holds anything but an earlier
// output of that format. A program may read any file, so no other is known not to be an input. Changes nothing.
void check_output_path(const std::string& path, const OutputFormat& format, const std::vector<std::string>& keep = {});

// Replaces the file once `write` has returned, and keeps its permissions. A device or a pipe is written directly.
// Throws BadOutputPath.
void write_output(const std::string& path, const std::function<void(std::ostream&)>& write);

// Text for a person. If its reader has gone, as under `| head`, the run still goes on to write its files.
inline void say(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

}  // namespace warpsim::report
