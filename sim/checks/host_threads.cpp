#include "sim/checks/host_threads.h"

#include <glob.h>

#include <fstream>
#include <span>
#include <string>

namespace warpsim::checks {

bool program_has_other_threads() {
  glob_t found{};
  if (glob("/proc/self/task/*/comm", GLOB_NOSORT, nullptr, &found) != 0) return true;
  size_t threads = 0;
  for (const char* const path : std::span(found.gl_pathv, found.gl_pathc)) {
    std::string name;
    std::getline(std::ifstream(path), name);
    if (!name.starts_with("warpsim:")) ++threads;
  }
  globfree(&found);
  return threads > 1;
}

}  // namespace warpsim::checks
