#include "sim/advice/checkpoint.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <sstream>

#include "sim/config/input.h"

namespace warpsim::advice {
namespace {

using Run = Checkpoint::Run;

constexpr int link_to_parent = 0;
constexpr uint64_t failed = UINT64_MAX;

template <class T>
bool send_value(int socket, const T& value) {
  return TEMP_FAILURE_RETRY(send(socket, &value, sizeof value, MSG_NOSIGNAL)) == sizeof value;
}

template <class T>
bool receive_value(int socket, T& value) {
  return TEMP_FAILURE_RETRY(recv(socket, &value, sizeof value, 0)) == sizeof value;
}

// A program may have lent the GPU a mapped file, which a copy of the process would really write.
void drop_shared_memory() {
  std::istringstream maps(config::read_file("/proc/self/maps"));
  uintptr_t start = 0;
  uintptr_t end = 0;
  char dash = 0;
  for (std::string rights, rest; maps >> std::hex >> start >> dash >> end >> rights && std::getline(maps, rest);) {
    if (rights.starts_with("rw") && rights.ends_with('s')) munmap(reinterpret_cast<void*>(start), end - start);
  }
}

void cut_off(int socket) {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  drop_shared_memory();
  prctl(PR_SET_DUMPABLE, 0);
  dup2(socket, link_to_parent);
  closefrom(link_to_parent + 1);
}

// No exception may unwind into the code that the process was copied from, and none of its exit handlers may run.
[[noreturn]] void serve(int socket, const Run& run) try {
  cut_off(socket);
  for (gpu::Rehearsal rehearsal{}; receive_value(link_to_parent, rehearsal);) {
    const pid_t worker = fork();
    if (worker == 0) _exit(send_value(link_to_parent, run(rehearsal)) ? 0 : 1);
    int status = 1;
    if (worker > 0) waitpid(worker, &status, 0);
    if (status != 0) send_value(link_to_parent, failed);
  }
  _exit(0);
} catch (...) {
  _exit(1);
}

}  // namespace

Checkpoint::Checkpoint(const Run& run) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  copy_ = fork();
  if (copy_ == 0) serve(ends[1], run);
  close(ends[1]);
  socket_ = ends[0];
}

Checkpoint::~Checkpoint() {
  if (socket_ < 0) return;
  shutdown(socket_, SHUT_RDWR);
  close(socket_);
  if (copy_ > 0) TEMP_FAILURE_RETRY(waitpid(copy_, nullptr, 0));
}

std::optional<uint64_t> Checkpoint::run(const gpu::Rehearsal& rehearsal) const {
  uint64_t result = failed;
  if (!send_value(socket_, rehearsal) || !receive_value(socket_, result) || result == failed) return std::nullopt;
  return result;
}

}  // namespace warpsim::advice
