#include "sim/session/installation.h"

#include <filesystem>
#include <stdexcept>

namespace warpsim::session {

std::string installed(const std::string& relative_path) {
  std::string path = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative_path;
  if (!std::filesystem::exists(path)) throw std::runtime_error(path + " is missing; build or install warpsim again");
  return path;
}

}  // namespace warpsim::session
