#include "sim/session/interrupt.h"

#include <atomic>
#include <csignal>

#include "sim/gpu/device.h"
#include "sim/session/temporary_folder.h"

namespace warpsim::session {
namespace {

std::atomic_flag asked_before;

void interrupt_or_end(int signal) {
  if (signal != SIGHUP && !asked_before.test_and_set() && gpu::interrupt()) return;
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
