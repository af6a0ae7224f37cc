#include "traces/spool.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "sim/report/output_file.h"
#include "sim/session/process_name.h"

namespace warpsim::traces {
namespace {

// Ends the name of a spool that could not be written.
constexpr const char* cut_short = "-cut-short";

}  // namespace

Spool::Spool(const std::string& folder, std::string_view kind)
    : path_(fmt::format("{}/{}.{}", folder, session::new_process_name(), kind)) {}

void Spool::add(std::string_view text) {
  constexpr size_t most_pending = 1U << 20U;
  pending_ += text;
  if (pending_.size() >= most_pending) flush();
}

void Spool::flush() {
  if (pending_.empty()) return;
  std::ofstream file(path_, std::ios::app);
  if (file << std::exchange(pending_, {}) << std::flush) return;
  const int error = errno;
  std::rename(path_.c_str(), (path_ + cut_short).c_str());
  throw std::system_error(error, std::generic_category(), path_ + ": cannot write");
}

std::vector<std::string> spools_in(const std::string& folder, std::string_view kind) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string extension = entry.path().extension();
    if (extension == fmt::format(".{}", kind)) paths.push_back(entry.path());
    if (extension == fmt::format(".{}{}", kind, cut_short))
      throw report::BadOutputPath("the recording did not fit in the temporary folder; set TMPDIR to a larger one");
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace warpsim::traces
