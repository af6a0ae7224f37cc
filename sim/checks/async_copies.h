// Finds an access to shared memory that an asynchronous copy is still to fill, since its warp has not waited for it.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/checks/code.h"
#include "sim/checks/findings.h"
#include "sim/exec/launch.h"

namespace warpsim::checks {

// For one block after another of one launch. As in hardware, groups of copies are counted for a warp as a whole.
class AsyncCopies {
 public:
  AsyncCopies(const exec::Launch& launch, const Code& code, Findings& findings);

  void start();
  void commit(unsigned warp) { ++warps_[warp].committed; }
  void wait(const exec::Execution& execution);
  // Of shared memory. `pc` is the place to name.
  void access(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint) {
    if (!words_.empty()) check(execution, pc, footprint);
  }

 private:
  // A warp's groups are numbered from 1, and on from one block to the next.
  struct Warp {
    uint32_t committed = 0;
    uint32_t complete = 0;
  };
  struct Copy {
    uint32_t group = 0;
    uint32_t thread = 0;
    uint32_t pc = 0;
  };

  void check(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint);
  void report(const exec::Warp& warp, unsigned lane, uint32_t pc, const isa::Footprint& footprint, const Copy& copy);

  const Code& code_;
  Findings& findings_;
  std::vector<Warp> warps_;
  std::vector<Copy> words_;  // The last into each word of shared memory. None if the kernel's copies are not followed.
};

}  // namespace warpsim::checks
