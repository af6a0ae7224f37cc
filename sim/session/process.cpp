#include "sim/session/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <deque>
#include <stdexcept>
#include <system_error>

#include "isa/binary/file.h"

namespace warpsim::session {
namespace {

volatile std::sig_atomic_t running_child = 0;

class SignalForwarding {
 public:
  explicit SignalForwarding(pid_t child) {
    running_child = child;
    struct sigaction forward{};
    forward.sa_flags = SA_SIGINFO | SA_RESTART;
    forward.sa_sigaction = [](int signal, siginfo_t* info, void*) {
      if (info->si_code != SI_KERNEL) kill(running_child, signal);  // The terminal has sent the child its own.
    };
    for (size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &forward, &saved_[i]);
  }
  ~SignalForwarding() {
    for (size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &saved_[i], nullptr);
  }
  SignalForwarding(const SignalForwarding&) = delete;
  SignalForwarding& operator=(const SignalForwarding&) = delete;

 private:
  static constexpr std::array signals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};
  std::array<struct sigaction, signals.size()> saved_{};
};

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

ProcessEnd run_process(const Process& process) {
  std::vector<std::string> argv = process.argv;
  std::vector<std::string> environment = environment_with(process.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (process.stdout_to_stderr) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  std::deque<isa::binary::File> copies;  // Above the child's numbers, so that setting one never closes another.
  for (int number = STDERR_FILENO; const int file : process.files) {
    const auto& copy = copies.emplace_back(fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1 + process.files.size()));
    posix_spawn_file_actions_adddup2(&actions, copy.descriptor(), ++number);
  }
  std::fflush(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv.at(0).c_str(), &actions, nullptr, c_strings(argv).data(),
                                 c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::invalid_argument(fmt::format("{}: cannot run: {}", argv[0], std::generic_category().message(error)));
  }

  const SignalForwarding forwarding(child);
  int status = 0;
  if (waitpid(child, &status, 0) < 0) throw std::system_error(errno, std::generic_category(), "waiting for " + argv[0]);
  if (WIFSIGNALED(status)) return {.status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.status = WEXITSTATUS(status)};
}

}  // namespace warpsim::session
