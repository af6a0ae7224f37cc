// Finds uses of values that were never written. Loading and copying them is harmless, so they are followed through
// registers and memory until they decide a branch or an address, or are left in global memory as a result.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/checks/findings.h"
#include "sim/checks/set_bytes.h"
#include "sim/checks/taint.h"
#include "sim/exec/block.h"

namespace warpsim::checks {

// For one block after another of one launch.
class UnsetValues {
 public:
  UnsetValues(const exec::Launch& launch, const Code& code, Findings& findings);

  void start();
  [[nodiscard]] const Taints& taints(unsigned warp) const { return taints_[warp]; }

  // Before each instruction that may concern a taint. `pc` is the place to name, here and below.
  void before(const exec::Execution& execution, uint32_t pc);
  // `global` is the allocation's, and `start` its address. They are ignored in other spaces.
  void access(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint, SetBytes* global,
              uint64_t start);
  // After `before`, for a shuffle in which these lanes read one that takes no part.
  void shuffled_from_outside(const exec::Execution& execution, uint32_t pc, isa::LaneMask lanes);

 private:
  // What one lane loads or stores.
  struct Cargo {
    ByteMask unset = 0;
    Origin origin;
    ByteMask partly = 0;  // Those of `unset` that have defined bits too.
  };

  // An access, with the bytes of its space.
  struct Access {
    const exec::Execution& execution;
    uint32_t pc;
    const isa::Footprint& footprint;
    SetBytes& bytes;
    uint64_t offset;       // In `bytes`, of the lowest address for lane 0.
    uint64_t lane_stride;  // Between the lanes' local memories.

    [[nodiscard]] uint64_t of(unsigned lane) const { return offset + lane * lane_stride + footprint.offset(lane); }
  };

  void check_operands(const exec::Execution& execution, uint32_t pc);
  void check_use(const exec::Execution& execution, uint32_t pc, Register which, isa::LaneMask lanes,
                 std::string_view use);
  void take_cargo(const exec::Execution& execution, size_t first_source);
  void load(const Access& access);
  [[nodiscard]] Origin origin_of(const Access& access, unsigned lane, ByteMask unset) const;
  void deliver(const Access& access, unsigned lane, const Cargo& cargo);
  void store(const Access& access);
  void unload(const Access& access, unsigned lane);
  void modify(const Access& access);
  void report(const exec::Warp& warp, unsigned lane, const Origin& origin, uint32_t pc, std::string_view use);

  const Code& code_;
  Findings& findings_;
  uint64_t local_bytes_;
  SetBytes shared_;
  SetBytes local_;                                // Each thread's after the one before.
  std::unordered_map<uint64_t, Origin> origins_;  // Of the undefined words that were stored in either.
  std::vector<Taints> taints_;                    // By warp.
  isa::LaneMask laden_ = 0;                       // The lanes whose next store has undefined bytes,
  std::array<Cargo, isa::warp_size> cargo_;       // and those.
};

}  // namespace warpsim::checks
