#include "sim/session/interrupt.h"

#include <atomic>
#include <chrono>
#include <csignal>

#include "sim/gpu/device.h"
#include "sim/session/temporary_folder.h"

namespace warpsim::session {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` signals a process and then its group, and `exec` passes on what its program may have had already.
constexpr auto echo_time = std::chrono::milliseconds(500);

std::atomic<Clock::time_point> first_asked;

// False if the signal should end the process instead.
bool interrupts() {
  Clock::time_point first;
  if (first_asked.compare_exchange_strong(first, Clock::now())) return gpu::interrupt();
  return Clock::now() - first < echo_time;
}

void interrupt_or_end(int signal) {
  if (signal != SIGHUP && interrupts()) return;
  TemporaryFolder::remove_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void interrupt_kernels_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_flags = SA_RESTART;
    action.sa_handler = interrupt_or_end;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace warpsim::session
