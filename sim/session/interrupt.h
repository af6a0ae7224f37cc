// Ctrl-C while a kernel runs stops it as a limit does, so that the run still reports where its warps were.
#pragma once

namespace warpsim::session {

// For the rest of the process's life. A second SIGINT or SIGTERM, one that comes while no kernel runs, or a SIGHUP
// removes its temporary folders and ends it. A process that ignores or handles a signal itself is left to do so.
void interrupt_kernels_on_signals();

}  // namespace warpsim::session
