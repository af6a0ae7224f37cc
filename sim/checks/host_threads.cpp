#include "sim/checks/host_threads.h"

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

namespace warpsim::checks {

bool program_has_other_threads() {
  std::error_code error;
  size_t threads = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", error)) {
    std::string name;
    std::getline(std::ifstream(task.path() / "comm"), name);
    if (!name.starts_with("warpsim:")) ++threads;
  }
  return error || threads > 1;
}

}  // namespace warpsim::checks
