// Checks the masks of shuffles, votes and warp syncs against the lanes that really come to them.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/checks/code.h"
#include "sim/checks/findings.h"
#include "sim/exec/observer.h"

namespace warpsim::checks {

// For one block after another of one launch. `pc` is always the place to name.
class Masks {
 public:
  Masks(Code& code, Findings& findings) : code_(code), findings_(findings) {}

  void start(size_t warps) { warps_.assign(warps, {}); }
  // Each is called before its instruction.
  void sync(const exec::Execution& execution, uint32_t pc);
  void exit(const exec::Execution& execution);
  // Returns the lanes of a shuffle that read one that takes no part.
  isa::LaneMask collective(const exec::Execution& execution, uint32_t pc);

  void met(const exec::Warp& warp, isa::LaneMask lanes);

 private:
  // Lanes that did one thing together.
  struct Group {
    uint32_t pc;
    isa::LaneMask lanes;
    isa::LaneMask mask = 0;
    uint32_t named_pc = 0;
  };

  struct Warp {
    std::vector<Group> waiting;
    std::vector<Group> exits;
  };

  void check_members(const exec::Warp& warp, uint32_t pc, isa::LaneMask lanes, isa::LaneMask mask);
  void report_absent(const exec::Warp& warp, const Group& group, isa::LaneMask absent);
  [[nodiscard]] bool guards_collective(uint32_t pc) const;

  Code& code_;
  Findings& findings_;
  std::vector<Warp> warps_;
};

}  // namespace warpsim::checks
