// Where each value is still needed.
#pragma once

#include <cstdint>
#include <vector>

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

// By block: the computed values that are needed after it, in order. The function may be in SSA form or not.
std::vector<std::vector<Value>> find_live_outs(Function& function);

// Positions run through the blocks in order. The nth node reads at 2n and writes at 2n + 1.
struct Segment {
  uint32_t start = 0;
  uint32_t end = 0;
  Value content = undefined;  // Values that overlap only where they hold the same thing may share a register.
};
using Range = std::vector<Segment>;  // In order.

// Of a function without phis.
struct Liveness {
  explicit Liveness(Function& function);

  [[nodiscard]] bool crosses_call(const Range& range) const;

  std::vector<Range> ranges;    // By value.
  std::vector<uint32_t> calls;  // Where each call reads.
  uint32_t length = 0;
};

}  // namespace warpsim::isa::passes
