// Finds kernels that spin for ever. A copy of each block is run ahead on its own: if it comes back to the state
// that it was in, having changed no memory and read no clock, only somebody else can end its loop.
#pragma once

#include <cstdint>
#include <span>

namespace warpsim::exec {

class Core;

// One for each launch.
class SpinWatch {
 public:
  // `work` counts the launch's cycles and instructions. Looks are rare, and cost about 0.5% of a run.
  [[nodiscard]] bool due(uint64_t work) const { return work >= next_look_; }
  // Throws a Fault if the blocks on `cores` are stuck. `alone` says that no other block can start and no copy is under
  // way, and that the caller waits for the device. Call it with no log pending.
  void look(std::span<Core* const> cores, uint64_t work, bool alone);

 private:
  static constexpr uint64_t least_interval = 1U << 21U;

  uint64_t next_look_ = least_interval;
  uint64_t suspects_ = 0;  // A digest of the blocks that all spun at the last look; 0 if they did not.
};

}  // namespace warpsim::exec
