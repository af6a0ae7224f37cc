// Reads a command line.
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

}  // namespace warpsim::cli
