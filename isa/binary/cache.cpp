// An entry is named by a hash of its key, and holds a checksum, the whole key, and the value.
#include "isa/binary/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "isa/binary/file.h"

namespace warpsim::isa::binary {
namespace {

std::string digest(std::string_view data) { return fmt::format("{:016x}", std::hash<std::string_view>()(data)); }

// Entries become code that runs, so a folder that others can write to is not used.
std::optional<std::string> entry_path(std::string_view key) {
  const std::filesystem::path folder = user_folder("XDG_CACHE_HOME", ".cache");
  std::error_code ignored;
  std::filesystem::create_directories(folder.parent_path(), ignored);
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
  const std::string entry = File(open(path->c_str(), O_RDONLY | O_CLOEXEC)).contents();
  const size_t checksum_size = digest("").size();
  if (entry.size() < checksum_size + key.size() || entry.compare(checksum_size, key.size(), key) != 0) {
    return std::nullopt;
  }
  std::string value = entry.substr(checksum_size + key.size());
  return entry.starts_with(digest(value)) ? std::optional(std::move(value)) : std::nullopt;
}

void write_cache(std::string_view key, std::string_view value) {
  if (const std::optional<std::string> path = entry_path(key)) replace_file(*path, {digest(value), key, value});
}

std::optional<std::string> keep_in_cache(std::string_view name, std::string_view text) {
  const std::optional<std::string> entry = entry_path(text);
  if (!entry) return std::nullopt;
  const std::string folder = *entry + "-source";
  mkdir(folder.c_str(), S_IRWXU);
  const std::string path = fmt::format("{}/{}", folder, name);
  return replace_file(path, {text}) ? std::optional(path) : std::nullopt;
}

}  // namespace warpsim::isa::binary
