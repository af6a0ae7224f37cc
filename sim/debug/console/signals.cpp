#include "sim/debug/console/signals.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace warpsim::debug {
namespace {

std::atomic<int> received = 0;

void handle_with(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_signals() {
  handle_with([](int signal) { received = signal; });
}

void release_signals() { handle_with(SIG_DFL); }

bool take_interrupt() {
  const int signal = received.exchange(0);
  if (signal != 0 && signal != SIGINT) throw Terminated{signal};
  return signal == SIGINT;
}

}  // namespace warpsim::debug
