// Compilers and other command-line tools, and a cache of what they print.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::isa::binary {

// Looks on PATH, beside the nvcc there, and then where scripts/install-cuda and NVIDIA's installer put the toolkit.
std::optional<std::string> find_tool(std::string_view name);

// Names for the tool's input and output, among its arguments.
inline constexpr const char* tool_input = "/proc/self/fd/0";
inline constexpr const char* tool_output = "/proc/self/fd/1";

struct ToolRun {
  bool succeeded = false;  // It said so, and wrote some output.
  std::string output;
  std::string messages;  // Its standard error.
};

// The name by which a tool reads `files[index]`.
std::string tool_file(size_t index);

// Runs the tool with no shell and an empty environment. Throws std::invalid_argument if it cannot be started.
ToolRun spawn_tool(const std::string& path, const std::vector<std::string>& arguments, std::string_view input,
                   const std::vector<std::string_view>& files = {});

// For a key of the cache: it changes when the file is upgraded.
std::string version_of(const std::string& path);

// What the tool writes for `input`: from the user's cache, if the same tool has been given the same before.
// Throws std::invalid_argument, with the tool's own message, if it fails.
std::string run_tool(const std::string& path, const std::vector<std::string>& arguments, std::string_view input);

}  // namespace warpsim::isa::binary
