// Runs a whole CUDA program on the simulated GPU.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "sim/cli/simulation.h"

namespace warpsim::cli {

// Runs the program and its children, and then reports. Returns the report's exit status if the simulation failed,
// and otherwise the program's own.
int execute_program(const Simulation& simulation, const std::vector<std::string>& argv, std::FILE* report_stream);

}  // namespace warpsim::cli
