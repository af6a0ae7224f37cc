#include "sim/sweep/footprint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "isa/binary/cache.h"
#include "sim/sweep/child.h"

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;

constexpr off_t largest_script = 1 << 20;

// The system's files differ between a cluster's nodes, and warpsim's cache changes no result.
Paths ignored_places() {
  Paths places{"/bin",   "/dev/fd", "/dev/stderr", "/dev/stdin", "/dev/stdout", "/etc",      "/lib",
               "/lib64", "/proc",   "/sys",        "/usr/bin",   "/usr/lib",    "/usr/lib64"};
  if (const std::string cache = isa::binary::user_folder("XDG_CACHE_HOME", ".cache"); !cache.empty())
    places.insert(path_from("/", cache));
  return places;
}

std::string listing_of(const std::string& folder, const Paths& outputs) {
  std::set<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    if (!is_among(path_from("/", entry.path()), outputs)) names.insert(entry.path().filename());
  }
  return digest(fmt::to_string(fmt::join(names, "/")));
}

std::string what_is_at(const std::string& path, const Paths& outputs) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (fs::is_directory(status)) return listing_of(path, outputs);
  return fs::is_other(status) ? "special" : stamp_of(path);
}

std::string digest_of_variables(const Paths& code) {
  const std::set<std::string> variables = variables_named_in({}, code);
  return variables.empty() ? "" : digest(fmt::to_string(fmt::join(variables, std::string(1, '\0'))));
}

}  // namespace

bool Footprint::is_unchanged(const Paths& outputs) const {
  const auto is_as_found = [&](const auto& entry) { return what_is_at(entry.first, outputs) == entry.second; };
  return std::ranges::all_of(found, is_as_found) && digest_of_variables(code) == variables;
}

timespec file_time_now() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return now;
}

std::optional<Footprint> footprint_of(const Job& job, const std::map<std::string, Use>& uses, const timespec& start) {
  const Paths ignored = ignored_places();
  Footprint footprint;
  for (const auto& [path, use] : uses) {
    const std::string plain = path_from("/", path);
    if (use == Use::overwritten || plain == own_program() || is_among(plain, job.sweep_outputs)) continue;
    if (is_among(plain, ignored)) continue;
    struct stat file{};
    stat(path.c_str(), &file);
    if (S_ISDIR(file.st_mode) && use == Use::looked_for) continue;  // It is on the way to something else.
    if (S_ISREG(file.st_mode)) {
      if (std::tie(file.st_ctim.tv_sec, file.st_ctim.tv_nsec) >= std::tie(start.tv_sec, start.tv_nsec))
        return std::nullopt;
      const bool is_own = is_within(plain, job.folder) || job.data.files.contains(plain);
      if (use == Use::run || (is_own && file.st_size <= largest_script)) footprint.code.insert(path);
    }
    if (!job.stamps.contains(plain)) footprint.found[path] = what_is_at(path, job.sweep_outputs);
  }
  footprint.variables = digest_of_variables(footprint.code);
  return footprint;
}

}  // namespace warpsim::sweep
