// Happens-before: which earlier accesses a thread is certain to come after, in every schedule.
//
// Each block has a clock that ticks at its syncs. Barriers and warp syncs only note the time. What is learnt through
// fences and atomics is a vector clock. It is kept for a warp as a whole, which can only hide a race.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/checks/code.h"
#include "sim/checks/knowledge.h"
#include "sim/checks/stream_order.h"

namespace warpsim::checks {

// One thread's access. There are very many, and they are compared for every lane, so the small fields share a word.
class Stamp {
 public:
  Stamp() = default;
  // Of lane 0.
  Stamp(uint32_t block_number, uint32_t now, unsigned warp, bool writes, Strength strength, uint32_t pc)
      : block(block_number),
        time(now),
        fields_(warp * isa::warp_size | (writes ? writes_bit : 0) | static_cast<uint32_t>(strength) << strength_shift |
                std::min(pc, UINT32_MAX >> pc_shift) << pc_shift) {}

  [[nodiscard]] Stamp of_lane(unsigned lane) const {
    Stamp stamp = *this;
    stamp.fields_ += lane;
    return stamp;
  }
  [[nodiscard]] unsigned thread() const { return fields_ % writes_bit; }
  [[nodiscard]] unsigned warp() const { return thread() / isa::warp_size; }
  [[nodiscard]] bool writes() const { return (fields_ & writes_bit) != 0; }
  [[nodiscard]] Strength strength() const {
    return static_cast<Strength>(fields_ % (1U << pc_shift) >> strength_shift);
  }
  [[nodiscard]] bool is(Strength which) const { return strength() == which; }
  // Whether both write or both read, with one strength.
  [[nodiscard]] bool is_like(Stamp other) const { return (fields_ ^ other.fields_) % (1U << pc_shift) < writes_bit; }
  [[nodiscard]] uint32_t pc() const { return fields_ >> pc_shift; }

  uint32_t block = 0;  // As Grids numbers it.
  uint32_t time = 0;   // On that block's clock; 0 for no access.

 private:
  static constexpr uint32_t writes_bit = 1U << 10U;
  static constexpr unsigned strength_shift = 11;
  static constexpr unsigned pc_shift = 14;

  uint32_t fields_ = 0;
};

// The launches that may yet be party to a race, with a number for each of their blocks.
class Grids {
 public:
  struct Grid {
    Code* code = nullptr;
    std::shared_ptr<const Work> work;
    uint64_t id = 0;
    isa::Dim3 shape;
    isa::Dim3 block_shape;
    uint32_t first_block = 0;
    uint32_t ended_before = UINT32_MAX;  // The blocks from this one on belong to launches that started after its end.
  };

  void start(Grid grid);
  // Says whether all work that is still to run comes after them all, in which case they are forgotten.
  bool end(uint64_t id, const StreamOrder& streams);
  [[nodiscard]] const Grid& running(uint64_t id) const;
  [[nodiscard]] const Grid& of(uint32_t block) const;
  // Whether the launch of one block is certain to have ended before that of another began.
  [[nodiscard]] bool precedes(uint32_t earlier, uint32_t later) const;

 private:
  std::vector<Grid> grids_;
  size_t running_ = 0;
  uint32_t next_block_ = 0;
};

// What was released at each address.
struct Release {
  Knowledge all;
  Knowledge reads;  // For each block, the time before which its reads are over, though its writes may not be.
};
using Releases = std::unordered_map<uint64_t, Release>;

// Of one block at a time. Its clock runs on from one block to the next.
class Order {
 public:
  Order(const Grids& grids, Releases& device_releases) : grids_(grids), device_releases_(device_releases) {}

  void start_block(uint32_t block, uint32_t first_of_grid, size_t warps);
  [[nodiscard]] uint32_t block() const { return block_; }
  [[nodiscard]] uint32_t now() const { return now_; }
  // All that the block did before this time is behind all its threads.
  [[nodiscard]] uint32_t settled() const { return settled_; }

  [[nodiscard]] bool precedes(const Stamp& earlier, unsigned thread) const {
    if (earlier.block == block_ && (earlier.time < settled_ || earlier.thread() == thread)) return true;
    return precedes_by_sync(earlier, thread);
  }
  // Whether it precedes every lane of the warp, for a reason that is quick to see.
  [[nodiscard]] bool precedes_warp(const Stamp& earlier, unsigned warp) const {
    return earlier.block == block_ && earlier.time < (earlier.warp() == warp ? warps_[warp].synced : settled_);
  }

  void sync_lanes(unsigned warp, isa::LaneMask lanes, isa::LaneMask alive);
  void arrive(unsigned warp) { warps_[warp].arrived = ++now_; }
  // Warps are a bit each. Says whether it was a barrier of all those that are `live`.
  bool open_barrier(uint32_t arrived, uint32_t waiting, uint32_t live);
  void fence(unsigned warp, bool of_device);

  // Whether an atomic or volatile access of the warp could hand anything on, or pick anything up.
  [[nodiscard]] bool may_release(unsigned warp) const { return !warps_[warp].for_block.empty(); }
  [[nodiscard]] bool may_acquire() const { return !block_releases_.empty() || !device_releases_.empty(); }
  void release(unsigned warp, uint64_t address, bool to_device);
  // A store with no fence before it still comes after the reads that were over at the block's last barrier.
  void release_reads(unsigned warp, uint64_t address);
  void acquire(unsigned warp, uint64_t address);

 private:
  using LaneTimes = std::array<std::array<uint32_t, isa::warp_size>, isa::warp_size>;

  struct Warp {
    uint32_t synced = 0;               // When its lanes last all met; at least `settled_`.
    uint32_t arrived = 0;              // When it last came to a barrier.
    std::unique_ptr<LaneTimes> lanes;  // When each lane last heard of each other, once only some of them have met.
    Knowledge known;
    Knowledge known_reads;
    Knowledge for_block;   // What it knew at its last fence of any scope,
    Knowledge for_device;  // and at its last fence of the device.
  };

  [[nodiscard]] bool precedes_by_sync(const Stamp& earlier, unsigned thread) const;

  const Grids& grids_;
  Releases& device_releases_;
  Releases block_releases_;
  uint32_t block_ = 0;
  uint32_t first_of_grid_ = 0;
  uint32_t started_ = 0;
  uint32_t now_ = 0;
  uint32_t settled_ = 0;
  std::vector<Warp> warps_;
};

}  // namespace warpsim::checks
