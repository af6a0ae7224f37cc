// A point at which the run can stop.
#pragma once

#include <string_view>

#include "sim/debug/thread.h"

namespace warpsim::debug {

struct Moment {
  enum class Kind : uint8_t {
    before,  // An instruction.
    after,
    fault,
    launch_end,
  };

  Kind kind = Kind::before;
  Thread thread;  // Its lane is the one at fault, or else 0.
  uint64_t number = 0;
  uint64_t digest = 0;
  WarpId last_warp;  // The last to execute an instruction.
  uint32_t pc = 0;
  isa::LaneMask lanes = 0;    // Those that pass the instruction's guard.
  bool opens_launch = false;  // It is before the first instruction that its launch executes.
  std::string_view message;   // A fault's, or after an instruction the checker's finding.

  [[nodiscard]] const isa::Instruction& instruction() const { return thread.kernel().code[pc]; }
};

}  // namespace warpsim::debug
