#include "sim/sweep/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <system_error>

#include "isa/binary/file.h"

namespace warpsim::sweep {
namespace {

using isa::binary::File;

constexpr int thrown_status = 127;

[[noreturn]] void fail(const std::string& what) { throw std::system_error(errno, std::generic_category(), what); }

pid_t start_child(const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail("cannot start a process");
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  try {
    if (getppid() == parent) work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsim: %s\n", error.what());
    _exit(thrown_status);
  }
  _exit(0);
}

// Of the child, or of any if it is -1. Sets `child` to the one that ended.
int wait_for(pid_t& child) {
  int status = 0;
  child = waitpid(child, &status, 0);
  if (child < 0) fail("cannot wait for a process");
  return shell_status(status);
}

// Children by their ids, with the number that each works on. Those that are left are ended with it.
struct Running : std::map<pid_t, size_t> {
  Running() = default;
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    for (const auto& [child, number] : *this) kill(child, SIGTERM);
    for (const auto& [child, number] : *this) waitpid(child, nullptr, 0);
  }
};

}  // namespace

const std::string& own_program() {
  static const std::string path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

void run_in_children(size_t count, size_t at_once, const std::function<void(size_t)>& work,
                     const std::function<bool(size_t)>& done) {
  Running running;
  for (size_t next = 0; next < count || !running.empty();) {
    for (; next < count && running.size() < at_once; ++next) running[start_child([&] { work(next); })] = next;
    pid_t child = -1;
    const int status = wait_for(child);
    const auto ended = running.extract(child);
    if (ended.empty()) continue;
    if (status == thrown_status) throw std::runtime_error("the sweep has stopped; its finished points are saved");
    if (!done(ended.mapped())) return;
  }
}

void redirect(int stream, const std::string& path) {
  const int mode = stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND;
  const File file(open(path.c_str(), mode | O_CLOEXEC, 0666));
  if (dup2(file.descriptor(), stream) < 0) fail("cannot open " + path);
}

pid_t start_command(const std::vector<std::string>& argv, const std::function<void()>& set_up) {
  return start_child([&] {
    set_up();
    std::vector<std::string> words = argv;
    std::vector<char*> pointers(words.size() + 1);
    for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
    execvp(pointers.front(), pointers.data());
    fail("cannot run " + argv.front());
  });
}

int run_command(const std::vector<std::string>& argv, const std::function<void()>& set_up) {
  pid_t child = start_command(argv, set_up);
  return wait_for(child);
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? signal_status + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

Output output_of(const std::vector<std::string>& argv) {
  const File text = File::in_memory();
  const File errors = File::in_memory();
  const int status = run_command(argv, [&] {
    dup2(text.descriptor(), STDOUT_FILENO);
    dup2(errors.descriptor(), STDERR_FILENO);
  });
  return {status, text.contents(), errors.contents()};
}

}  // namespace warpsim::sweep
