// Finds an index that runs out of one __shared__ array into the next. An address does not say which array it was meant
// for, so the sign of this is one instruction with which neighbouring threads reach the two sides of a boundary.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <vector>

#include "sim/checks/code.h"
#include "sim/checks/findings.h"
#include "sim/exec/launch.h"

namespace warpsim::checks {

// For one block after another of one launch.
class SharedArrays {
 public:
  SharedArrays(const exec::Launch& launch, const Code& code, Findings& findings);

  void start() { visits_.clear(); }
  // `pc` is the place to name.
  void access(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint) {
    const uint64_t reach = stride_limit * footprint.bytes;
    for (const Boundary& boundary : boundaries_) {
      if (boundary.address + reach - footprint.lowest < footprint.extent() + 2 * reach)
        visit(execution, pc, footprint, boundary);
    }
  }

 private:
  // In accesses: how far apart neighbouring threads may be.
  static constexpr uint64_t stride_limit = 2;

  struct Boundary {
    uint32_t address;  // The end of `below`.
    uint32_t padding;  // The bytes after it that belong to nothing.
    const isa::SharedVariable* below;
    const isa::SharedVariable* above;  // Null for dynamic shared memory.
  };

  void visit(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint, const Boundary& boundary);
  bool has_one_array(uint32_t pc);
  void report(const exec::Warp& warp, unsigned lane, uint32_t pc, const Boundary& boundary);

  const Code& code_;
  Findings& findings_;
  std::vector<Boundary> boundaries_;
  // By instruction and boundary: the threads that have been just below it, and just above it.
  std::map<std::pair<uint32_t, uint32_t>, std::array<std::bitset<1024>, 2>> visits_;
  std::map<uint32_t, bool> one_array_;  // By instruction.
};

}  // namespace warpsim::checks
