// Reads commands as gdb does, and carries them out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/debug/console/navigator.h"

namespace warpsim::debug {

class Interpreter {
 public:
  explicit Interpreter(Navigator& moving) : navigator(moving) {}

  // Each throws std::invalid_argument, and a script's names its line. A script ends at an error, or at Ctrl-C.
  void execute(std::string_view line);
  void source(const std::string& path);
  // Shows a line that nobody typed, as if it had been typed, and executes it.
  void echo_and_execute(std::string_view line);

  Navigator& navigator;
  std::string repeated;  // What an empty line stands for.
  uint32_t last_breakpoint = 0;
  bool quitting = false;

 private:
  unsigned script_depth_ = 0;
};

inline constexpr std::string_view prompt = "(warpsim) ";

// The words that could follow `earlier` words, of those that start with `part`.
std::vector<std::string> completions(std::string_view earlier, std::string_view part);

}  // namespace warpsim::debug
