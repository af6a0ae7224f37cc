// NVIDIA's command-line tools, and a cache of what they print.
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

// What the tool writes for `input`: from the user's cache, if the same tool has been given the same before.
// Throws std::invalid_argument, with the tool's own message, if it fails.
std::string run_tool(const std::string& path, const std::vector<std::string>& arguments, std::string_view input);

}  // namespace warpsim::isa::binary
