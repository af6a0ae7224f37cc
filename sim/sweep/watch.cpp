// A seccomp filter stops the program at the calls that take a path, and at no others. See seccomp(2) and ptrace(2).
#include "sim/sweep/watch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <system_error>

#include "isa/binary/file.h"
#include "sim/sweep/child.h"

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;

struct Call {
  uint32_t number;
  size_t path;             // Which argument it is. If it is 1, argument 0 is the folder that it starts from.
  std::optional<Use> use;  // Nothing if the next argument has the flags of open(2).
};

constexpr auto calls = std::to_array<Call>({
#ifdef SYS_open  // arm64 has only the newer forms.
    {SYS_open, 0, std::nullopt},
    {SYS_stat, 0, Use::looked_for},
    {SYS_lstat, 0, Use::looked_for},
    {SYS_access, 0, Use::looked_for},
#endif
    {SYS_openat, 1, std::nullopt},
    {SYS_openat2, 1, Use::read},
    {SYS_newfstatat, 1, Use::looked_for},
    {SYS_statx, 1, Use::looked_for},
    {SYS_faccessat, 1, Use::looked_for},
    {SYS_faccessat2, 1, Use::looked_for},
    {SYS_execve, 0, Use::run},
    {SYS_execveat, 1, Use::run},
});

constexpr long trace_options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                               PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;

Use use_of(uint64_t flags) {
  if ((flags & O_PATH) != 0) return Use::looked_for;
  return (flags & O_TRUNC) != 0 || (flags & O_ACCMODE) == O_WRONLY ? Use::overwritten : Use::read;
}

// In the child. If a step fails, it runs unwatched.
void ask_to_be_watched() {
  if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) return;
  std::raise(SIGSTOP);                          // Until the parent has set its options.
  setenv("LSAN_OPTIONS", "detect_leaks=0", 0);  // LeakSanitizer fails a program that is traced.
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const Call& call : calls) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call.number, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE));
  }
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
}

std::string absolute_path(pid_t thread, int folder, const fs::path& named) {
  std::error_code no_such_folder;
  const std::string start = folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder);
  fs::path path =
      named.is_absolute() ? "/" : fs::read_symlink(fmt::format("/proc/{}/{}", thread, start), no_such_folder);
  for (const fs::path& step : named.relative_path()) {
    if (step != "." && !step.empty()) path /= step;
  }
  return path.is_absolute() ? path : "";
}

// Of a thread that the filter has stopped. False if the system will not tell what the call is.
bool note_call(pid_t thread, std::map<std::string, Use>& uses) {
  __ptrace_syscall_info info{};
  const isa::binary::File memory(open(fmt::format("/proc/{}/mem", thread).c_str(), O_RDONLY));
  if (memory.descriptor() < 0 || ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) < 0)
    return errno == ESRCH;  // Another thread has ended its process.
  const auto* const call = std::ranges::find(calls, info.seccomp.nr, &Call::number);
  if (call == calls.end()) return false;
  const auto& arguments = info.seccomp.args;
  std::array<char, PATH_MAX + 1> named{};
  if (pread(memory.descriptor(), named.data(), PATH_MAX, static_cast<off_t>(arguments[call->path])) < 0 ||
      named[0] == 0)
    return true;
  const std::string path =
      absolute_path(thread, call->path == 0 ? AT_FDCWD : static_cast<int>(arguments[0]), named.data());
  if (!path.empty()) uses[path] = std::max(uses[path], call->use.value_or(use_of(arguments[call->path + 1])));
  return true;
}

volatile std::sig_atomic_t watched_child = 0;
volatile std::sig_atomic_t put_off_signal = 0;

// While it lasts, a signal to end this process ends the child. Then it takes its usual effect.
class PutOffEnding {
 public:
  explicit PutOffEnding(pid_t child) {
    watched_child = child;
    const auto put_off = [](int signal) {
      put_off_signal = signal;
      kill(watched_child, SIGTERM);
    };
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      saved_[signal] = std::signal(signal, SIG_IGN);
      if (saved_[signal] != SIG_IGN) std::signal(signal, put_off);
    }
  }
  ~PutOffEnding() {
    for (const auto& [signal, action] : saved_) std::signal(signal, action);
    if (put_off_signal != 0) std::raise(put_off_signal);
  }
  PutOffEnding(const PutOffEnding&) = delete;
  PutOffEnding& operator=(const PutOffEnding&) = delete;

 private:
  std::map<int, void (*)(int)> saved_;
};

}  // namespace

Watched run_watched(const std::vector<std::string>& argv, const std::function<void()>& set_up) {
  const pid_t child = start_command(argv, [&] {
    set_up();
    ask_to_be_watched();
  });
  const PutOffEnding put_off(child);
  std::map<std::string, Use> uses;
  for (bool missed_any = false;;) {
    int status = 0;
    const pid_t thread = waitpid(-1, &status, __WALL);
    if (thread < 0) throw std::system_error(errno, std::generic_category(), "cannot wait for a process");
    if (WIFSTOPPED(status)) {
      // Each new thread stops once with SIGSTOP. Any other signal that is no event of ptrace's is the program's.
      const int event = status >> 16;
      const long signal = WSTOPSIG(status);
      if (signal == SIGSTOP) ptrace(PTRACE_SETOPTIONS, thread, nullptr, trace_options);
      if (event == PTRACE_EVENT_SECCOMP && !note_call(thread, uses)) missed_any = true;
      ptrace(PTRACE_CONT, thread, nullptr, event != 0 || signal == SIGSTOP ? 0 : signal);
    } else if (thread == child) {
      return {shell_status(status), uses, !missed_any && !uses.empty()};
    }
  }
}

}  // namespace warpsim::sweep
