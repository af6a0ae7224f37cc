// Ctrl-C brings the console back to its prompt. SIGTERM and SIGHUP end it in good order, with no run left behind.
#pragma once

namespace warpsim::debug {

struct Terminated {
  int signal;
};

// From now on these signals only interrupt a wait.
void catch_signals();
// For a child.
void release_signals();
// Whether Ctrl-C has come since it was last asked. Throws Terminated after one of the others.
bool take_interrupt();

}  // namespace warpsim::debug
