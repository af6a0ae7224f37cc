// Finds data races in shared and global memory, whatever order this run happened to take.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/checks/findings.h"
#include "sim/checks/history.h"
#include "sim/checks/order.h"
#include "sim/exec/block.h"

namespace warpsim::checks {

// What all blocks share.
struct DeviceRaces {
  void end_launch(uint64_t id) {
    if (!grids.end(id, streams)) return;
    releases.clear();
    histories.clear();
  }

  StreamOrder streams;
  Grids grids;
  Releases releases;
  std::unordered_map<const exec::Allocation*, History> histories;
};

// The address at which an allocation's history starts.
uint64_t region_start(const exec::Allocation& allocation);

// One side of a race.
struct Party {
  Party(const Grids& grids, const Stamp& access) : grid(grids.of(access.block)), stamp(access) {}

  [[nodiscard]] Place place() const { return {&grid.code->kernel(), stamp.pc()}; }
  [[nodiscard]] Thread thread() const;
  // "read", "write" or "atomic".
  [[nodiscard]] std::string_view deed() const;

  const Grids::Grid& grid;
  Stamp stamp;
};

// For one block after another of one launch.
class BlockRaces {
 public:
  BlockRaces(DeviceRaces& device, Code& code, Findings& findings);
  BlockRaces(const BlockRaces&) = delete;
  BlockRaces& operator=(const BlockRaces&) = delete;

  void start(const exec::Block& block);
  [[nodiscard]] Order& order() { return order_; }
  void open_barrier(uint32_t arrived, uint32_t waiting, uint32_t live);

  // `pc` is the place to name. `allocation` is null for shared memory.
  void access(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint, isa::Place place,
              const exec::Allocation* allocation);
  // For an access that a timed run has only now carried out, and that sees all that was released meanwhile.
  void applied(unsigned warp, const isa::Footprint& footprint);

 private:
  struct Warp {
    uint64_t stores = 0;  // The places at which it has stored, hashed to a bit each.
    uint64_t ticket = 0;  // The address of its last atomic that gave a value back.
  };

  void synchronise(const exec::Execution& execution, const isa::Footprint& footprint, Strength strength);
  void acquire(unsigned warp, const isa::Footprint& footprint);
  History& history_of(const exec::Allocation& allocation);
  [[nodiscard]] bool is_excused(const Conflict& conflict, uint64_t address);
  void report(Conflict conflict);

  DeviceRaces& device_;
  Code& code_;
  Findings& findings_;
  Order order_;
  std::optional<History> shared_;
  std::vector<Warp> warps_;
  const History::Report report_ = [this](const Conflict& conflict) { report(conflict); };

  // The access that is being checked.
  const exec::Warp* warp_ = nullptr;
  isa::Space space_ = isa::Space::global;
  bool in_step_ = false;  // Whether it is of Strength::lockstep, if it is volatile.
  uint64_t region_start_ = 0;
  isa::LaneMask reported_ = 0;  // So that a wide access counts once.
};

}  // namespace warpsim::checks
