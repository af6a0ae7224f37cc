// How an SM runs a launch with one cost removed, for --explain. Only times change, never results.
#pragma once

#include "sim/exec/core.h"
#include "sim/sm/resident.h"

namespace warpsim::sm {

// Rewrites the accesses that an instruction has made, before they are timed. False if they now cost nothing.
bool idealize(stats::Cause removed, exec::Step& step, uint32_t sm);

// Models lanes that are packed into full warps: a warp with k of its n lanes active pays for k in n of the stretches
// between its branches, and rides through the others' arithmetic for nothing. `last` has just been executed.
void ride(ResidentWarp& warp, const TimedOp& last, exec::Core& core, Cycle now);

}  // namespace warpsim::sm
