// The debugger as the user meets it: commands from scripts, and then from the terminal or a pipe.
#pragma once

#include <string>
#include <vector>

#include "sim/debug/console/run.h"

namespace warpsim::debug {

struct ConsoleOptions {
  std::vector<std::string> scripts;
  std::vector<std::string> commands;  // After the scripts.
  bool batch = false;                 // Then leave.
};

// Returns the exit status: 2 if a command that nobody typed was bad, or else the run's own.
int run_console(const Target& target, const ConsoleOptions& options);

}  // namespace warpsim::debug
