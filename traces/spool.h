// Carries a long text from each process that holds a GPU to the command, through the run's folder.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsim::traces {

class Spool {
 public:
  Spool(const std::string& folder, std::string_view kind);

  void add(std::string_view text);
  // Throws std::runtime_error.
  void flush();

 private:
  std::string path_;
  std::string pending_;
};

// The files of that kind, in the order that their processes first used the GPU. Throws
// report::BadOutputPath if one is not whole.
std::vector<std::string> spools_in(const std::string& folder, std::string_view kind);

}  // namespace warpsim::traces
