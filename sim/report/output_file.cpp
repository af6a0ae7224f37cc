#include "sim/report/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <ostream>
#include <random>
#include <regex>
#include <system_error>

namespace warpsim::report {
namespace {

namespace fs = std::filesystem;
using Writer = std::function<void(std::ostream&)>;

constexpr int most_links = 40;  // As in path_resolution(7).
constexpr size_t longest_start = 4096;

[[noreturn]] void cannot_write(const std::string& path, int error) {
  throw BadOutputPath(fmt::format("{}: cannot write: {}", path, std::generic_category().message(error)));
}

// /dev/stdout may lead to a regular file, which must not be replaced under the process that has it open.
bool is_stream(const std::string& path) {
  std::error_code absent;
  return fs::is_other(path, absent) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/");
}

// Even one that leads to a file that is not there yet.
fs::path behind_links(const std::string& path, int links_left = most_links) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) cannot_write(path, error.value());
  const fs::path further = fs::read_symlink(target, error);
  if (error) return target;
  if (links_left == 0) cannot_write(path, ELOOP);
  return behind_links(target.parent_path() / further, links_left - 1);
}

// A C file remembers that a write failed. A std::ofstream does not, if it was copying another stream's buffer.
class FileBuffer final : public std::streambuf {
 public:
  explicit FileBuffer(std::FILE* file) : file_(file) {}

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    return static_cast<std::streamsize>(std::fwrite(bytes, 1, count, file_));
  }
  int overflow(int byte) override { return byte == EOF ? 0 : std::fputc(byte, file_); }

  std::FILE* file_;
};

void write_to(std::FILE* file, const std::string& name, const Writer& write) {
  FileBuffer buffer(file);
  std::ostream out(&buffer);
  write(out);
  if (std::fflush(file) != 0 || std::ferror(file) != 0 || !out) cannot_write(name, errno);
}

// `opened` is null if it could not be.
void write_and_close(std::FILE* opened, const std::string& name, const Writer& write) {
  if (opened == nullptr) cannot_write(name, errno);
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(opened, std::fclose);
  write_to(file.get(), name, write);
  if (std::fclose(file.release()) != 0) cannot_write(name, errno);  // NFS may report a full disk only now.
}

// A new file, which no one may read who may not read the one that it is to replace.
std::FILE* create_like(const fs::path& path, const fs::path& replaced) {
  struct stat old{};
  const bool replaces = stat(replaced.c_str(), &old) == 0;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? S_IRUSR | S_IWUSR : 0666);
  if (file < 0) return nullptr;
  if (replaces) {
    const bool same_group = fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
    fchmod(file, old.st_mode & (S_IRWXU | (same_group ? S_IRWXG : 0) | S_IRWXO));
  }
  return fdopen(file, "w");
}

bool is_empty_or_output(const fs::path& path, const OutputFormat& format) {
  std::string start(longest_start, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  const std::regex expected(format.start.begin(), format.start.end());
  return fs::is_empty(path) || std::regex_search(start, expected, std::regex_constants::match_continuous);
}

}  // namespace

void check_output_path(const std::string& path, const OutputFormat& format, const std::vector<std::string>& keep) {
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
  if (fs::exists(target) && !is_empty_or_output(target, format)) {
    throw BadOutputPath(
        fmt::format("{}: this run would overwrite it, and it is not {}; give the output another name, or delete it",
                    path, format.name));
  }
}

void write_output(const std::string& path, const Writer& write) {
  if (path == standard_output) return write_to(stdout, "standard output", write);
  if (is_stream(path)) return write_and_close(std::fopen(path.c_str(), "ae"), path, write);

  const fs::path target = behind_links(path);
  // Other hosts may be writing in the same folder, so a process's id would not do.
  const fs::path partial = target.parent_path() / fmt::format(".warpsim-{:08x}.partial", std::random_device()());
  try {
    write_and_close(create_like(partial, target), path, write);
    if (std::rename(partial.c_str(), target.c_str()) != 0) cannot_write(path, errno);
  } catch (...) {
    std::remove(partial.c_str());
    throw;
  }
}

}  // namespace warpsim::report
