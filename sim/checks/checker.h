// What --check adds to a run: it watches the executor, and hands each event to the checks that need it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/checks/async_copies.h"
#include "sim/checks/copy_races.h"
#include "sim/checks/masks.h"
#include "sim/checks/races.h"
#include "sim/checks/shared_arrays.h"
#include "sim/checks/unset.h"
#include "sim/exec/observer.h"

namespace warpsim::checks {

class Checker final : public exec::Observer {
 public:
  Checker(const exec::Memory& memory, Findings& findings) : memory_(memory), findings_(findings) {}

  // For the device to tell of its queues.
  [[nodiscard]] gpu::Observer& streams() { return races_.streams; }

  void launch_started(const exec::Launch& launch) override;
  void launch_ended(const exec::Launch& launch) override;
  void block_started(const exec::Block& block) override;
  void block_ended(const exec::Block& block) override;
  void before(const exec::Execution& execution) override;
  void access(const exec::Execution& execution, const isa::Footprint& footprint, isa::Place place) override;
  void applied(const exec::Warp& warp, const isa::Footprint& footprint) override;
  void barrier_opened(const exec::Block& block, uint32_t arrived, uint32_t waiting) override;
  void lanes_met(const exec::Warp& warp, isa::LaneMask lanes) override;
  void halted(const exec::Block& block, const exec::Fault& fault) override;
  void allocated(const exec::Allocation& allocation) override;
  void freed(const exec::Allocation& allocation) override;
  void host_wrote(uint64_t address, uint64_t bytes) override;
  void host_copied(uint64_t to, uint64_t from, uint64_t bytes) override;

 private:
  // It serves one block after another of a launch.
  struct BlockChecks {
    BlockChecks(const exec::Launch& owner, Code& facts, DeviceRaces& device, Findings& findings);

    const exec::Launch& launch;
    Code& code;
    BlockRaces races;
    UnsetValues unset;
    Masks masks;
    SharedArrays arrays;
    AsyncCopies async_copies;
    std::array<uint32_t, 32> callers{};  // For each warp, its last call from the user's own code.
  };

  BlockChecks& checks_of(const exec::Block& block) { return &block == last_block_ ? *last_checks_ : look_up(block); }
  BlockChecks& look_up(const exec::Block& block);
  static void before_special(BlockChecks& checks, const exec::Execution& execution);
  static uint32_t place_to_name(const BlockChecks& checks, const exec::Execution& execution);
  SetBytes& set_bytes_of(const exec::Allocation& allocation) { return set_bytes_.at(&allocation); }

  const exec::Memory& memory_;
  Findings& findings_;
  std::map<const exec::LoadedKernel*, Code> codes_;
  DeviceRaces races_;
  CopyRaces copy_races_{memory_, races_, findings_};
  std::unordered_map<const exec::Allocation*, SetBytes> set_bytes_;
  std::unordered_map<const exec::Block*, std::unique_ptr<BlockChecks>> running_;
  std::vector<std::unique_ptr<BlockChecks>> spare_;
  const exec::Block* last_block_ = nullptr;
  BlockChecks* last_checks_ = nullptr;
};

}  // namespace warpsim::checks
