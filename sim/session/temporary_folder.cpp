#include "sim/session/temporary_folder.h"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "sim/session/interrupt.h"

namespace warpsim::session {
namespace {

namespace fs = std::filesystem;

void remove_folder(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path root = fs::temp_directory_path(error);
  if (error) throw std::system_error(error, "the folder that TMPDIR names");
  path_ = fs::absolute(root / "warpsim-XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
}

TemporaryFolder::~TemporaryFolder() { remove_folder(path_); }

void TemporaryFolder::remove_on_broken_pipe() const {
  static std::string path;
  path = path_;
  // SIGPIPE comes from within a write, and never from within malloc, so the handler may allocate.
  handle_once(SIGPIPE, [](int signal) {
    remove_folder(path);
    std::raise(signal);
  });
}

}  // namespace warpsim::session
