#include "sim/session/interrupt.h"

#include <csignal>

#include "sim/gpu/device.h"

namespace warpsim::session {

void interrupt_kernels_on_signals() {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    action.sa_handler = [](int received) {
      if (!gpu::interrupt()) std::raise(received);
    };
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace warpsim::session
