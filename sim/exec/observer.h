// What a run means, as it happens, for whoever watches: the checker and the debugger. It is the same in timed and
// functional runs. An observed run uses one host thread, which takes the SMs one after another within a window.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "isa/machine.h"

namespace warpsim::exec {

struct Allocation;
struct Fault;
class Block;
class Launch;
class Warp;

// One instruction of one warp.
struct Execution {
  const Warp& warp;
  const isa::Op& op;
  uint32_t pc;          // Of `op`, in the kernel's code.
  isa::LaneMask lanes;  // Those that are active and pass the guard; perhaps none.
};

// An observer may end the run by throwing, except where it is told that a launch has ended or memory is freed.
class Observer {
 public:
  virtual ~Observer() = default;

  // Launches on different streams overlap. One that a fault cuts short ends without its blocks having ended.
  virtual void launch_started(const Launch& /*launch*/) {}
  virtual void launch_ended(const Launch& /*launch*/) {}
  virtual void block_started(const Block& /*block*/) {}
  virtual void block_ended(const Block& /*block*/) {}

  // Nothing has happened yet: warp.pc is the instruction's. Fences and arrivals at barriers are seen here too.
  virtual void before(const Execution& /*execution*/) {}
  // Unless it faulted. The warp has moved on, perhaps to another path.
  virtual void after(const Execution& /*execution*/) {}
  // A valid access, between `before` and `after`, and before its data moves. An instruction may make several.
  // Addresses are the program's own. `place.memory` is as isa::Transfer takes it. Texture fetches are not included.
  virtual void access(const Execution& /*execution*/, const isa::Footprint& /*footprint*/, isa::Place /*place*/) {}
  // A deferred access has taken effect, at the end of its window. Its warp has gone on, and its block may have ended.
  virtual void applied(const Warp& /*warp*/, const isa::Footprint& /*footprint*/) {}

  // These warps, a bit each, have all come to a barrier. Those of `waiting` waited there.
  virtual void barrier_opened(const Block& /*block*/, uint32_t /*arrived*/, uint32_t /*waiting*/) {}
  // These lanes have all come to a warpsync.
  virtual void lanes_met(const Warp& /*warp*/, isa::LaneMask /*lanes*/) {}

  // The instruction at `pc` has faulted, though lanes before the one at fault may have been done. A timed run goes on
  // to the window's end and raises the earliest fault, which may be another SM's.
  virtual void faulted(const Warp& /*warp*/, uint32_t /*pc*/, const Fault& /*fault*/) {}
  // The launch cannot go on: a deadlock, or a spin that nothing will end. `block` is the one that `fault` describes.
  virtual void halted(const Block& /*block*/, const Fault& /*fault*/) {}
  // The checker has its first finding at some place, during an instruction of this warp.
  virtual void found(const Warp& /*warp*/, std::string_view /*message*/) {}

  virtual void allocated(const Allocation& /*allocation*/) {}
  virtual void freed(const Allocation& /*allocation*/) {}
  // The host has written global memory, by a copy or a fill.
  virtual void host_wrote(uint64_t /*address*/, uint64_t /*bytes*/) {}
  // The host has had global memory copied: to global memory, or to its own if `to` is 0.
  virtual void host_copied(uint64_t /*to*/, uint64_t /*from*/, uint64_t /*bytes*/) {}
};

// Observers are added and removed only while no launch runs.
using Observers = std::vector<Observer*>;

template <class... Parameters, class... Arguments>
void notify(const Observers& observers, void (Observer::*event)(Parameters...), const Arguments&... arguments) {
  for (Observer* const observer : observers) (observer->*event)(arguments...);
}

}  // namespace warpsim::exec
