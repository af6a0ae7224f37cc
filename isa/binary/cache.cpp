// An entry is named by a hash of its key, and holds a checksum, the whole key, and the value. Its date is that
// of its last use.
#include "isa/binary/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "isa/binary/file.h"

namespace warpsim::isa::binary {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t most_bytes = 1U << 30U;
constexpr size_t most_entries = 2000;  // So few that looking at them all takes less time than running a compiler.
constexpr size_t digest_size = 16;

std::string digest(std::string_view data) {
  return fmt::format("{:0{}x}", std::hash<std::string_view>()(data), digest_size);
}

// Entries become code that runs, so a folder that others can write to is not used.
std::optional<std::string> entry_path(std::string_view key) {
  const fs::path folder = user_folder("XDG_CACHE_HOME", ".cache");
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0 || status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return std::nullopt;
  }
  return folder / digest(key);
}

bool replace_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  std::string temporary = path + ".XXXXXX";
  const File file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file.descriptor() < 0) return false;
  const bool done = std::ranges::all_of(parts, [&](std::string_view part) { return file.write(part); }) &&
                    std::rename(temporary.c_str(), path.c_str()) == 0;
  if (!done) unlink(temporary.c_str());
  return done;
}

// Other processes add and remove entries meanwhile, so whatever cannot be read is passed over.
std::vector<fs::path> paths_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error))
    paths.push_back(entry->path());
  return paths;
}

struct Use {
  fs::path path;
  std::pair<time_t, long> time;
  uint64_t bytes = 0;
};

Use use_of(const fs::path& path) {
  struct stat status{};
  lstat(path.c_str(), &status);
  Use use{path, {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, static_cast<uint64_t>(status.st_size)};
  if (S_ISDIR(status.st_mode)) {
    for (const fs::path& inner : paths_in(path)) use.bytes += use_of(inner).bytes;
  }
  return use;
}

// It touches only what is named as entries are.
void make_room_for(const fs::path& added) {
  std::vector<Use> others;
  for (const fs::path& path : paths_in(added.parent_path())) {
    const std::string name = path.filename();
    if (path != added && std::min(name.find_first_not_of("0123456789abcdef"), name.size()) == digest_size)
      others.push_back(use_of(path));
  }
  std::ranges::sort(others, std::greater(), &Use::time);
  uint64_t bytes = use_of(added).bytes;
  size_t entries = 1;
  std::error_code ignored;
  for (const Use& use : others) {
    bytes += use.bytes;
    if (++entries > most_entries || bytes > most_bytes) fs::remove_all(use.path, ignored);
  }
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never change the environment.
  return value == nullptr ? "" : value;
}

std::string user_folder(const char* variable, std::string_view under_home) {
  const std::string base = environment(variable);
  if (base.starts_with('/')) return base + "/warpsim";
  const std::string home = environment("HOME");
  return home.empty() ? "" : fmt::format("{}/{}/warpsim", home, under_home);
}

std::optional<std::string> read_cache(std::string_view key) {
  const std::optional<std::string> path = entry_path(key);
  if (!path) return std::nullopt;
  const File file(open(path->c_str(), O_RDONLY | O_CLOEXEC));
  const std::string entry = file.contents();
  if (entry.size() < digest_size + key.size() || entry.compare(digest_size, key.size(), key) != 0) return std::nullopt;
  std::string value = entry.substr(digest_size + key.size());
  if (!entry.starts_with(digest(value))) return std::nullopt;
  futimens(file.descriptor(), nullptr);
  return value;
}

void write_cache(std::string_view key, std::string_view value) {
  const std::optional<std::string> path = entry_path(key);
  if (path && replace_file(*path, {digest(value), key, value})) make_room_for(*path);
}

std::optional<std::string> keep_in_cache(std::string_view name, std::string_view text) {
  const std::optional<std::string> entry = entry_path(text);
  if (!entry) return std::nullopt;
  const std::string folder = *entry + "-source";
  const bool added = mkdir(folder.c_str(), S_IRWXU) == 0;
  std::string path = fmt::format("{}/{}", folder, name);
  if (!replace_file(path, {text})) return std::nullopt;
  if (added) make_room_for(folder);
  return path;
}

}  // namespace warpsim::isa::binary
