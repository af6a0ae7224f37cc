#include "sim/report/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <stdexcept>
#include <system_error>

namespace warpsim::report {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, int error) {
  throw BadOutputPath(fmt::format("{}: cannot write: {}", path, std::generic_category().message(error)));
}

// /dev/stdout may lead to a regular file, which must not be replaced under the process that has it open.
bool is_stream(const std::string& path) {
  std::error_code absent;
  return fs::is_other(path, absent) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
}

fs::path behind_links(const std::string& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) cannot_write(path, error.value());
  return target;
}

// An empty file that is to replace `target`, with its permissions. Other hosts may be writing in the same folder.
fs::path create_beside(const fs::path& target, const std::string& path) {
  fs::path partial = target.parent_path() / fmt::format(".warpsim-{:08x}.partial", std::random_device()());
  const int file = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) cannot_write(path, errno);
  if (struct stat old{}; stat(target.c_str(), &old) == 0) fchmod(file, (old.st_mode & ACCESSPERMS) | S_IWUSR);
  close(file);
  return partial;
}

}  // namespace

void check_output_path(const std::string& path, const std::vector<std::string>& keep) {
  if (path == standard_output || is_stream(path)) return;
  const fs::path target = behind_links(path);
  if (fs::is_directory(target)) cannot_write(path, EISDIR);
  if (access((target.parent_path() / ".").c_str(), W_OK | X_OK) != 0) cannot_write(path, errno);
  if (fs::exists(target) && access(target.c_str(), W_OK) != 0) cannot_write(path, errno);
  for (const std::string& other : keep) {
    if (behind_links(other) == target) {
      throw BadOutputPath(path + ": this run already uses that file, and would overwrite it");
    }
  }
}

void write_output(const std::string& path, const std::function<void(std::ostream&)>& write) {
  const auto written_to = [&](std::ostream&& out) {
    write(out);
    return out.flush().good();
  };
  if (path == standard_output) {
    if (!written_to(std::ostream(std::cout.rdbuf()))) cannot_write("standard output", errno);
  } else if (is_stream(path)) {
    if (!written_to(std::ofstream(path, std::ios::app))) cannot_write(path, errno);
  } else {
    const fs::path target = behind_links(path);
    const fs::path partial = create_beside(target, path);
    try {
      if (!written_to(std::ofstream(partial)) || std::rename(partial.c_str(), target.c_str()) != 0)
        cannot_write(path, errno);
    } catch (...) {
      std::remove(partial.c_str());
      throw;
    }
  }
}

}  // namespace warpsim::report
