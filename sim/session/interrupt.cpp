#include "sim/session/interrupt.h"

#include <csignal>

#include "sim/gpu/device.h"

namespace warpsim::session {

void handle_once(int signal, void (*handler)(int)) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

void interrupt_kernels_on_signals() {
  for (const int signal : {SIGINT, SIGTERM}) {
    handle_once(signal, [](int received) {
      if (!gpu::interrupt()) std::raise(received);
    });
  }
}

}  // namespace warpsim::session
