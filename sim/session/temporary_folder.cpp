#include "sim/session/temporary_folder.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace warpsim::session {

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::absolute(std::filesystem::temp_directory_path() / "warpsim-XXXXXX")) {
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace warpsim::session
