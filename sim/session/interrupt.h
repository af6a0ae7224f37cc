// Ctrl-C while a kernel runs stops it as a limit does, so that the run still reports where its warps were.
#pragma once

namespace warpsim::session {

// For the rest of the process's life. A second signal, or one that comes while no kernel runs, acts as it would have.
// A process that ignores or handles SIGINT or SIGTERM itself is left to do so.
void interrupt_kernels_on_signals();

}  // namespace warpsim::session
