#include "sim/sweep/likeness.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <tuple>

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;

// A compiled program or library may look for others beside its own file, so it is not moved.
bool is_compiled(const std::string& path) {
  std::string magic(SELFMAG, '\0');
  std::ifstream(path).read(magic.data(), SELFMAG);
  return magic == ELFMAG;
}

// Reading a file, or following a link, moves its access time on from zero, unless the file system keeps none.
void mark_unread(const std::string& path) {
  const std::array<timespec, 2> times{{{}, {.tv_nsec = UTIME_OMIT}}};
  utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
}

bool is_older(const std::string& path, const timespec& time) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::tie(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) < std::tie(time.tv_sec, time.tv_nsec);
}

}  // namespace

Likeness::Likeness(const std::string& folder, const DataFiles& data, const std::string& place) {
  std::string top = folder;
  for (const std::string& path : data.local) {
    while (!is_within(path, top)) top = path_from(top, "..");
  }
  Paths own = data.local;
  own.insert(folder);
  for (const std::string& path : Paths(own)) {
    for (std::string above = path; above != top; above = path_from(above, "..")) own.insert(above);
  }
  imitate(top, place, data, own);
  working_folder_ = path_from(place, fs::path(folder).lexically_relative(top));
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
    mark_unread(to);
    originals_[to] = from;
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

std::map<std::string, std::string> Likeness::files_read() const {
  std::map<std::string, std::string> stamps;
  for (const auto& [path, original] : originals_) {
    struct stat made{};
    if (lstat(path.c_str(), &made) != 0 || made.st_atime == 0) continue;
    if (const auto copy = copy_stamps_.find(path); copy != copy_stamps_.end()) {
      stamps[original] = copy->second;
      continue;
    }
    Paths files{original};
    std::error_code no_folder;
    for (const auto& entry : fs::directory_iterator(original, no_folder)) files.insert(entry.path());
    for (const std::string& file : files) {
      if (is_older(file, made.st_mtim)) stamps[file] = stamp_of(file);
    }
  }
  return stamps;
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
