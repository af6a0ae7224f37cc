// TOML as GPU files and launch files both read it. toml++ is slow to compile, so only their readers include this.
#pragma once

#include <toml++/toml.h>

#include <string>

namespace warpsim::config {

// Throws std::invalid_argument with the file and line.
toml::table parse_toml(const std::string& text, const std::string& path);

// "file:line"
std::string place_of(const toml::node& node);

// A value as it would be typed on the command line. A list's items are separated by commas.
std::string text_of(const toml::node& node);

}  // namespace warpsim::config
