// Hands blocks to SMs, within every occupancy limit and at a limited rate.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <queue>
#include <span>
#include <tuple>
#include <vector>

#include "sim/config/policy.h"
#include "sim/sm/sm.h"

namespace warpsim::gpu {

using memory::Cycle;

// What a block takes of an SM, or what an SM has given out.
struct Resources {
  uint32_t blocks = 0;
  uint32_t warps = 0;
  uint64_t registers = 0;
  uint64_t shared_bytes = 0;

  Resources operator+(const Resources& more) const {
    return {blocks + more.blocks, warps + more.warps, registers + more.registers, shared_bytes + more.shared_bytes};
  }
  Resources operator-(const Resources& less) const {
    return {blocks - less.blocks, warps - less.warps, registers - less.registers, shared_bytes - less.shared_bytes};
  }
};

class BlockPlacement {
 public:
  virtual ~BlockPlacement() = default;
  // `candidates` are the SMs that have room, longest waiting first. `in_use` is by SM. Returns a candidate's position.
  virtual size_t pick(std::span<const uint32_t> candidates, std::span<const Resources> in_use, uint64_t block) = 0;
};

inline const config::Choice block_placement{"launch.placement", config::Policies<BlockPlacement>::names,
                                            "Which SM with room gets the next block."};

class Dispatcher {
 public:
  struct Grid {
    sm::RunningLaunch* launch = nullptr;
    uint64_t blocks = 0;
    Resources needs;             // Of one block.
    uint32_t blocks_per_sm = 0;  // By its occupancy.
    uint64_t carveout = 0;
    int priority = 0;
    Cycle start = 0;
    uint64_t next_block = 0;
  };

  explicit Dispatcher(const config::Config& config);

  void add(const Grid& grid);
  void block_ended(uint32_t sm, const sm::BlockEnd& end);
  // Calls `place` for each block that starts in the window.
  void dispatch(memory::Window window, const std::function<void(uint32_t sm, const sm::BlockStart&)>& place);
  // The soonest that a block might start.
  [[nodiscard]] Cycle next_cycle() const;

 private:
  // What a block that has ended gives back, and when.
  struct Release {
    Cycle cycle;
    uint32_t sm;
    uint64_t order;
    Resources resources;

    bool operator>(const Release& other) const {
      return std::tie(cycle, sm, order) > std::tie(other.cycle, other.sm, other.order);
    }
  };

  [[nodiscard]] bool fits(const Grid& grid, uint32_t sm) const;
  uint32_t take_sm(const Grid& grid);
  Grid* current_grid(Cycle now);
  void release_until(Cycle now, const Grid& grid);
  [[nodiscard]] Cycle next_change(Cycle now) const;

  Resources capacity_;
  Cycle latency_;
  memory::Ticks interval_;
  std::unique_ptr<BlockPlacement> placement_;

  memory::Resource rate_;
  Cycle next_cycle_ = memory::never;
  std::vector<Grid> grids_;           // With blocks left: by priority, then age.
  std::vector<Resources> needs_;      // By launch slot.
  std::vector<Resources> in_use_;     // By SM, as is the next.
  std::vector<uint64_t> carveouts_;   // An SM changes its carve-out only when it is empty.
  std::vector<uint32_t> candidates_;  // The SMs that have room for a block
  uint64_t candidates_for_ = 0;       // of the launch with this number.
  uint64_t releases_made_ = 0;
  std::priority_queue<Release, std::vector<Release>, std::greater<>> releases_;
};

}  // namespace warpsim::gpu
