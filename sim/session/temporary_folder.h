// A private folder under the system's temporary one, removed with all that it holds.
#pragma once

#include <unistd.h>

#include <string>

namespace warpsim::session {

class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  // Absolute.
  [[nodiscard]] const std::string& path() const { return path_; }

  // For the handler of a signal that is about to end the process.
  static void remove_all();

 private:
  std::string path_;
  pid_t owner_ = getpid();
  TemporaryFolder* older_ = nullptr;
};

}  // namespace warpsim::session
