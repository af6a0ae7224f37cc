#include "sim/session/temporary_folder.h"

#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

namespace warpsim::session {
namespace {

TemporaryFolder* newest = nullptr;  // Only the main thread makes them.

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const std::filesystem::path root = std::filesystem::temp_directory_path(error);
  if (error) throw std::system_error(error, "the folder that TMPDIR names");
  path_ = std::filesystem::absolute(root / "warpsim-XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
  older_ = std::exchange(newest, this);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  TemporaryFolder** link = &newest;
  while (*link != this) link = &(*link)->older_;
  *link = older_;
}

// A handler may not allocate, as walking a folder does, so another program does that.
void TemporaryFolder::remove_all() {
  for (TemporaryFolder* folder = newest; folder != nullptr; folder = folder->older_) {
    const std::array<char*, 4> argv{const_cast<char*>("rm"), const_cast<char*>("-rf"), folder->path_.data()};
    pid_t child = 0;
    if (folder->owner_ == getpid() && posix_spawn(&child, "/bin/rm", nullptr, nullptr, argv.data(), &argv.back()) == 0)
      waitpid(child, nullptr, 0);
  }
}

}  // namespace warpsim::session
