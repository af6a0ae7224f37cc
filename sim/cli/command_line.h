// Reads a command line, and describes its options.
#pragma once

#include <string>
#include <vector>

#include "sim/session/arguments.h"

namespace warpsim::cli {

using session::Arguments;
using session::Option;
using session::OptionGroup;

// Throws std::invalid_argument.
Arguments parse_command_line(const std::vector<std::string>& words, const std::vector<OptionGroup>& groups);

// The options with their meanings, for --help.
std::string describe(const std::vector<OptionGroup>& groups);

}  // namespace warpsim::cli
