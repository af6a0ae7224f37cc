// Checks that a block's threads all come to the same __syncthreads(). Hardware lets most such mistakes pass in silence.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/lanes.h"

namespace warpsim::exec {

class Warp;

// Misuse is raised as a fault on the warp's core. Each call is made during the warp's `bar` or `exit`.
class BarrierUse {
 public:
  void start_block() {
    waiter_.reset();
    exits_.clear();
  }
  // At the barrier of the whole block.
  void arrive(Warp& warp, isa::LaneMask lanes);
  void exit(Warp& warp, isa::LaneMask lanes);
  void opened() { waiter_.reset(); }

 private:
  struct Visit {
    uint32_t pc;
    uint32_t thread;
  };

  void check_exit(Warp& warp, Visit exit);

  std::optional<Visit> waiter_;  // The first thread that came to the barrier.
  std::vector<Visit> exits_;     // The first thread that took each exit.
};

}  // namespace warpsim::exec
