// Launch files: a plan in TOML. docs/launch-files.md describes them.
#pragma once

#include <string>

#include "sim/cli/launch/plan.h"

namespace warpsim::cli {

bool is_launch_file(const std::string& path);

// Throws std::invalid_argument with the file and line.
Plan read_launch_file(const std::string& path);

// A command's file, or the one that it names if it is a launch file, with the options for compiling it.
Source source_of(const Arguments& arguments);

}  // namespace warpsim::cli
