// Signals that would end a run.
#pragma once

namespace warpsim::session {

// After the first, the signal acts as it would have. A process that ignores or handles it already is left to do so.
void handle_once(int signal, void (*handler)(int));

// From now on, Ctrl-C or SIGTERM stops a running kernel as a limit does, so that the run still reports where its warps
// were. One that comes while no kernel runs ends the process.
void interrupt_kernels_on_signals();

}  // namespace warpsim::session
