// The commands of `warpsim`. Each is a file of this folder.
#pragma once

#include <string_view>
#include <vector>

#include "sim/cli/command_line.h"

namespace warpsim::cli {

struct Command {
  std::string_view name;
  std::string_view summary;                // One line, with no full stop.
  std::vector<std::string_view> usage;     // What may follow "warpsim NAME ".
  std::vector<std::string_view> examples;  // Likewise.
  std::vector<OptionGroup> options;
  // Returns the exit status. A std::invalid_argument that it throws is printed, and the status is 2.
  int (*run)(const Arguments& arguments) = nullptr;
  bool passes_words_on = false;  // It takes a "--", and words after that.
};

// Runs the command that the words after "warpsim" name, and returns its exit status.
int dispatch(std::vector<std::string> words);

Command run_command();
Command exec_command();
Command debug_command();
Command sweep_command();
Command diff_command();
Command config_command();
Command disasm_command();
Command occupancy_command();
Command examples_command();

}  // namespace warpsim::cli
