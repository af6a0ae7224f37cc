// A resident block: its warps, the storage that they use, and its barriers.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/exec/barrier_use.h"
#include "sim/exec/launch.h"
#include "sim/exec/warp.h"

namespace warpsim::exec {

class Block {
 public:
  struct Barrier {
    uint32_t expected = 0;  // Warps; 0 for all that have not exited.
    uint32_t arrived = 0;   // Warps, a bit each.
    uint32_t arrivals = 0;
    uint32_t waiting = 0;  // Those of `arrived` that wait.
    uint32_t threads = 0;
    uint32_t votes = 0;

    bool operator==(const Barrier&) const = default;
  };

  explicit Block(Environment& environment) : environment_(environment) {}
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // Registers, shared and local memory hold whatever its core last left there, as on hardware.
  void start(Core& core, Launch& launch, uint64_t index, std::span<const uint16_t> slots);
  // Whether it can start with the storage that it has.
  [[nodiscard]] bool fits(const Launch& launch) const;
  // Of another block of the launch: all that decides what it does next, besides its number and global memory.
  void copy_state(const Block& other);
  [[nodiscard]] bool same_state(const Block& other) const;

  // Each returns the warps that it lets go, a bit each.
  uint32_t arrive(const Warp& warp, const isa::BarrierArrival& arrival);
  uint32_t exit(const Warp& warp);

  [[nodiscard]] std::span<Warp> warps() { return warps_; }
  [[nodiscard]] std::span<const Warp> warps() const { return warps_; }
  [[nodiscard]] Launch& launch() const { return *launch_; }
  [[nodiscard]] uint64_t index() const { return index_; }
  [[nodiscard]] isa::Dim3 position() const { return position_; }
  [[nodiscard]] uint32_t live_warps() const { return live_warps_; }  // A bit each.
  [[nodiscard]] const std::array<Barrier, isa::BarrierArrival::count>& barriers() const { return barriers_; }

  // Null unless it is checked.
  [[nodiscard]] BarrierUse* barrier_use() { return checks_barriers_ ? &barrier_use_ : nullptr; }

  [[nodiscard]] isa::Row* registers(uint32_t warp) const;
  [[nodiscard]] std::byte* shared() const;
  [[nodiscard]] std::byte* local(uint32_t warp) const;

 private:
  struct Piece {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  void release_storage();
  void take_storage(const Launch& launch);
  uint32_t open_if_complete(uint32_t id);

  Environment& environment_;
  Launch* launch_ = nullptr;
  uint64_t index_ = 0;
  isa::Dim3 position_;
  uint32_t live_warps_ = 0;
  uint32_t barriers_in_use_ = 0;  // A bit each.
  bool checks_barriers_ = false;
  std::vector<Warp> warps_;
  BarrierUse barrier_use_;
  Piece storage_;  // Each warp's registers, then shared memory.
  Piece stacks_;
  std::array<Barrier, isa::BarrierArrival::count> barriers_;
};

}  // namespace warpsim::exec
