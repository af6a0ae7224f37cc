// Checks the masks of shuffles, votes and warp syncs against the lanes that really come to them.
#pragma once

#include <cstdint>
#include <string_view>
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
  // For a warp sync that does not have to wait, too. Returns the lanes of a shuffle that read one that takes no part.
  isa::LaneMask collective(const exec::Execution& execution, uint32_t pc);

  void met(const exec::Warp& warp, isa::LaneMask lanes);
  void deadlocked(const exec::Warp& warp);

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
  void report_absent(const exec::Warp& warp, const Group& group, isa::LaneMask absent, std::string_view instead);
  // That of the instruction for which the sync at `pc` gathers lanes.
  [[nodiscard]] Site::Role purpose_of(uint32_t pc) const;

  Code& code_;
  Findings& findings_;
  std::vector<Warp> warps_;
};

}  // namespace warpsim::checks
