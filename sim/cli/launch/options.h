// A plan from the command line's options, as launch_file.h gives one from a file.
#pragma once

#include <string>

#include "sim/cli/command_line.h"
#include "sim/cli/launch/plan.h"

namespace warpsim::cli {

// --grid, --block, --arg and the like.
OptionGroup launch_options();
// --print, --save and --expect.
OptionGroup result_options();

// All of these throw std::invalid_argument.
Plan plan_of_one_launch(const Arguments& arguments, const std::string& path);
void add_result_options(const Arguments& arguments, Plan& plan);
// A launch file or a capture describes its own launches, but their blocks may be resized. So may a capture's grid and
// shared memory.
void reshape_launches(const Arguments& arguments, Plan& plan);
// Unless the one launch has its shape, says what the kernel needs.
void require_shape(const isa::Program& program, const Plan& plan);

}  // namespace warpsim::cli
