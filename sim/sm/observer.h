// Watches what the timing model does on one SM, and changes nothing.
//
// Calls come from whichever host thread runs that SM, so observers of different SMs may share nothing. An SM's issues
// come in the order of their cycles; different SMs are up to a window apart.
#pragma once

#include "sim/exec/step.h"
#include "sim/sm/resident.h"

namespace warpsim::sm {

class Sm;

// An instruction that costs several issues takes effect in the last; the others are TimedOp::Kind::filler.
struct Issue {
  const ResidentWarp& warp;  // Its `state` is as the instruction left it.
  const TimedOp& op;
  Cycle cycle;
  isa::LaneMask active;
  isa::LaneMask lanes;  // Those that passed its guard.
  const exec::Step& step;
};

class Observer {
 public:
  virtual ~Observer() = default;

  // Each of its warps has its slot and its start.
  virtual void block_started(const ResidentBlock& /*block*/) {}
  // A warp's waits and issues come in order, and cover each cycle of its life once. A wait is told as soon as its end
  // is known, which may be before it begins or after it is over. It is a wait to issue `warp.op`.
  virtual void waits(const ResidentWarp& /*warp*/, Stall /*reason*/, Cycle /*from*/, Cycle /*until*/) {}
  // `warp.op` is about to issue, and has not been executed.
  virtual void issuing(const Sm& /*sm*/, const ResidentWarp& /*warp*/, Cycle /*cycle*/) {}
  virtual void issued(const Issue& /*issue*/) {}
  // It is gone at `warp.charged`.
  virtual void warp_ended(const ResidentWarp& /*warp*/) {}
};

}  // namespace warpsim::sm
