// Runs a program, and notes each path that it or any of its descendants gives to the kernel.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace warpsim::sweep {

// Of several uses of one path, the last in this order counts.
enum class Use : unsigned char { looked_for, overwritten, read, run };

struct Watched {
  int status = 0;  // As run_command gives it.
  // Absolute, with links and ".." as the program named them.
  std::map<std::string, Use> uses;
  bool complete = false;  // The system may forbid watching, as it does under a debugger.
};

// As run_command, for a process that has no other children. What the program leaves running ends with this process.
// A signal that would end this process ends the program first, so that it can clean up.
Watched run_watched(const std::vector<std::string>& argv, const std::function<void()>& set_up);

}  // namespace warpsim::sweep
