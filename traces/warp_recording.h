// What one SM's warps did in each cycle of a part of a launch, in bounded space.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/exec/warp.h"
#include "sim/sm/observer.h"

namespace warpsim::traces {

using memory::Cycle;

class WarpRecording final : public sm::Observer {
 public:
  // Lane i is at base + i * stride, unless there are offsets: one for each lane that takes part, lowest lane first.
  struct Access {
    exec::Space space;
    exec::Access::Kind kind;
    uint8_t bytes;
    isa::LaneMask lanes;
    uint64_t base;
    uint32_t stride;
    std::vector<uint64_t> offsets;
  };

  struct Issue {
    isa::LaneMask active;
    isa::LaneMask enabled;
    std::vector<exec::Warp::Path> paths;  // Those that wait, after it.
    std::vector<Access> accesses;
    Cycle cycle;
    uint64_t size_so_far;  // Of the recording as text, roughly.
  };

  // A warp's cycles with one reason. A `selected` one is one cycle, and has its issue.
  struct Stretch {
    Cycle from;
    Cycle until;
    stats::Stall reason;
    uint32_t pc;
    uint32_t issue;
  };

  struct Warp {
    uint16_t slot;
    uint64_t block;
    uint32_t index;                  // In its block.
    std::vector<Stretch> stretches;  // With no gaps.
  };

  // With no `sm`, it takes the one that runs block 0. It stops early once it would make about `size` bytes of JSON.
  WarpRecording(std::optional<uint32_t> sm, Cycle from, Cycle until, uint64_t size);

  // May be asked from any thread.
  bool wants(uint32_t sm, uint64_t block);
  // Once the launch is over: drops whatever is past its end, and then all but the first `size` bytes.
  void trim(uint64_t size);

  [[nodiscard]] uint32_t sm() const { return sm_; }
  // Whether it ends early for want of room.
  [[nodiscard]] bool truncated() const { return truncated_; }
  // In the order that they started.
  [[nodiscard]] const std::map<uint64_t, Warp>& warps() const { return warps_; }
  [[nodiscard]] const Issue& issue_of(const Stretch& stretch) const { return issues_[stretch.issue]; }

  void waits(const sm::ResidentWarp& warp, stats::Stall reason, Cycle from, Cycle until) override;
  void issued(const sm::Issue& issue) override;

 private:
  void add(const sm::ResidentWarp& warp, Stretch stretch);

  static constexpr uint32_t unchosen = UINT32_MAX;

  std::atomic<uint32_t> sm_;
  Cycle from_;
  Cycle until_;
  uint64_t most_size_;
  uint64_t size_ = 0;
  bool truncated_ = false;
  bool over_ = false;               // The SM has come to `until_`.
  std::map<uint64_t, Warp> warps_;  // By age.
  std::vector<Issue> issues_;
};

}  // namespace warpsim::traces
