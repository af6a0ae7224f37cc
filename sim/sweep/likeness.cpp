#include "sim/sweep/likeness.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;

// A compiled program or library may look for others beside its own file, so it is not moved.
bool is_compiled(const std::string& path) {
  std::string magic(SELFMAG, '\0');
  std::ifstream(path).read(magic.data(), SELFMAG);
  return magic == ELFMAG;
}

}  // namespace

Likeness::Likeness(const std::string& folder, const DataFiles& data, const std::string& place)
    : top_(folder), place_(fs::weakly_canonical(place)) {
  for (const std::string& path : data.local) {
    while (!is_within(path, top_)) top_ = path_from(top_, "..");
  }
  Paths own = data.local;
  own.insert(folder);
  for (const std::string& path : Paths(own)) {
    for (std::string above = path; above != top_; above = path_from(above, "..")) own.insert(above);
  }
  imitate(top_, place_, data, own);
  working_folder_ = path_from(place_, fs::path(folder).lexically_relative(top_));
}

void Likeness::imitate(const std::string& original, const std::string& copy, const DataFiles& data, const Paths& own) {
  fs::create_directory(copy);
  for (const auto& entry : fs::directory_iterator(original, fs::directory_options::skip_permission_denied)) {
    const std::string& from = entry.path();
    const std::string to = copy / entry.path().filename();
    if (own.contains(from) && entry.is_directory()) {
      imitate(from, to, data, own);
      continue;
    }
    if (is_copied(entry.path(), own.contains(from) && data.files.contains(from))) {
      fs::copy_file(from, to);
      fs::last_write_time(to, entry.last_write_time());
      copy_stamps_[to] = stamp_of(to);
    } else {
      fs::create_symlink(from, to);
    }
    made_.push_back(to);
  }
  made_.push_back(copy);
}

// Any file may be an earlier run's output, which the program would write again. So small ones are copied too.
bool Likeness::is_copied(const std::string& path, bool is_input) {
  constexpr uint64_t least_cost = 64U << 10U;
  std::error_code not_regular;
  const uint64_t cost = is_input ? 0 : std::max<uint64_t>(fs::file_size(path, not_regular), least_cost);
  if (cost > spare_bytes_ / 4 || access(path.c_str(), is_input ? R_OK : R_OK | W_OK) != 0 || is_compiled(path))
    return false;
  spare_bytes_ -= cost;
  return true;
}

std::string Likeness::original_of(const std::string& path) const {
  if (!is_within(path, place_)) return path;
  return path == place_ ? top_ : (fs::path(top_) / path.substr(place_.size() + 1)).string();
}

bool Likeness::lacks(const std::string& path) const {
  std::error_code absent;
  const std::string original = original_of(path);
  return !is_within(path_from("/", original), top_) && !fs::exists(path, absent) && fs::exists(original, absent);
}

Likeness::~Likeness() {
  for (const std::string& path : made_) {
    std::error_code kept;  // As is a folder that is not empty.
    const auto copy = copy_stamps_.find(path);
    const bool written = copy == copy_stamps_.end() ? fs::is_regular_file(fs::symlink_status(path, kept))
                                                    : copy->second != stamp_of(path);
    if (!written) fs::remove(path, kept);
  }
}

}  // namespace warpsim::sweep
