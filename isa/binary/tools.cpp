#include "isa/binary/tools.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <deque>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "isa/binary/cache.h"
#include "isa/binary/file.h"
#include "isa/sass/listing.h"

namespace warpsim::isa::binary {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_in(const std::vector<fs::path>& folders, std::string_view name) {
  for (const fs::path& folder : folders) {
    // A relative folder would make what runs depend on where the program was started.
    if (folder.is_absolute() && access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  return std::nullopt;
}

constexpr int standard_streams = 3;

// The first line that is not a warning.
std::string_view complaint_in(std::string_view messages) {
  while (!messages.empty()) {
    const std::string_view line = sass::take_until(messages, '\n');
    if (!line.empty() && line.find("warning") == std::string_view::npos) return line;
  }
  return "it gave no reason";
}

}  // namespace

std::string tool_file(size_t index) { return fmt::format("/proc/self/fd/{}", standard_streams + index); }

// The environment is empty because ours may preload the simulator into the tool.
ToolRun spawn_tool(const std::string& path, const std::vector<std::string>& arguments, std::string_view input,
                   const std::vector<std::string_view>& files) {
  std::vector<std::string_view> contents{input, "", ""};
  contents.insert(contents.end(), files.begin(), files.end());
  std::deque<File> streams;
  for (const std::string_view text : contents) {
    // Above all the tool's own descriptors, so that setting one of those never closes another's file.
    const File& file = streams.emplace_back(fcntl(File::in_memory().descriptor(), F_DUPFD_CLOEXEC, contents.size()));
    if (!file.write(text) || lseek(file.descriptor(), 0, SEEK_SET) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot pass input to " + path);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; const File& file : streams)
    posix_spawn_file_actions_adddup2(&actions, file.descriptor(), stream++);

  std::vector<std::string> words{path};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  pid_t child = 0;
  const int error = posix_spawn(&child, path.c_str(), &actions, nullptr, argv.data(), &argv.back());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::invalid_argument(fmt::format("cannot run {}: {}", path, std::generic_category().message(error)));

  // A program that ignores SIGCHLD, or reaps its children itself, leaves no status. Then the output must do.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::string output = streams[STDOUT_FILENO].contents();
  return {status == 0 && !output.empty(), std::move(output), streams[STDERR_FILENO].contents()};
}

std::optional<std::string> find_tool(std::string_view name) {
  std::vector<fs::path> folders;
  const std::string path = environment("PATH");
  for (std::string_view rest = path; !rest.empty();) folders.emplace_back(sass::take_until(rest, ':'));
  std::error_code ignored;
  if (const auto nvcc = find_in(folders, "nvcc")) folders.push_back(fs::canonical(*nvcc, ignored).parent_path());
  folders.push_back(fs::path(user_folder("XDG_DATA_HOME", ".local/share")) / "cuda/bin");
  folders.emplace_back("/usr/local/cuda/bin");
  return find_in(folders, name);
}

std::string version_of(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return fmt::format("{} {} {}", path, status.st_size, status.st_mtime);
}

std::string run_tool(const std::string& path, const std::vector<std::string>& arguments, std::string_view input) {
  const std::string key = fmt::format("{} {}\n{}", version_of(path), fmt::join(arguments, " "), input);
  if (std::optional<std::string> cached = read_cache(key)) return std::move(*cached);
  ToolRun run = spawn_tool(path, arguments, input);
  if (!run.succeeded) {
    throw std::invalid_argument(fmt::format("{} failed: {}", path, complaint_in(run.messages)));
  }
  write_cache(key, run.output);
  return std::move(run.output);
}

}  // namespace warpsim::isa::binary
