#include "traces/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace warpsim::traces {

Spool::Spool(const std::string& folder, std::string_view kind)
    : path_(fmt::format("{}/{:020}-{}.{}", folder, std::chrono::steady_clock::now().time_since_epoch().count(),
                        getpid(), kind)) {}

void Spool::add(std::string_view text) {
  constexpr size_t most_pending = 1U << 20U;
  pending_ += text;
  if (pending_.size() >= most_pending) flush();
}

void Spool::flush() {
  if (pending_.empty()) return;
  std::ofstream file(path_, std::ios::app);
  if (!(file << pending_ << std::flush)) throw std::runtime_error("cannot write " + path_);
  pending_.clear();
}

std::vector<std::string> spools_in(const std::string& folder, std::string_view kind) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == fmt::format(".{}", kind)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace warpsim::traces
