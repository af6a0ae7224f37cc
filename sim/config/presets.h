// The files of configs/, as they were at build time.
#pragma once

#include <map>
#include <string_view>

namespace warpsim::config {

// The preset that every other configuration starts from.
inline constexpr std::string_view default_preset = "h100";

// TOML text, by name.
const std::map<std::string_view, std::string_view>& presets();

}  // namespace warpsim::config
