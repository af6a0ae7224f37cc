// Watches the device's launches, blocks and copies. Calls come from the thread that drives the device, in an order that
// is the same in every run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sim/gpu/device.h"
#include "sim/stats/instruction_record.h"

namespace warpsim::sm {
class Observer;
}

namespace warpsim::gpu {

struct ObservedLaunch {
  size_t index;  // In Device::launches().
  stats::LaunchRecord& record;
  const exec::LaunchRequest& request;
  std::optional<uint32_t> preferred_carveout_pct;
};

struct BlockSpan {
  size_t launch = 0;   // In Device::launches().
  uint64_t index = 0;  // In the grid.
  uint32_t sm = 0;
  uint64_t start = 0;  // On the device's clock, as are all cycles here.
  uint64_t end = 0;
};

// A launch, a task or a marker.
struct QueuedWork {
  uint64_t number = 0;  // Work is numbered in the order it is queued.
  StreamId stream = default_stream;
  std::optional<size_t> launch;  // In Device::launches().
  std::vector<uint64_t> after;   // The work, not yet retired, that the rules of streams make it wait for.
  bool awaits_host = false;      // It waits for a marker that no stream will reach, so the caller has to set it.
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void queued(const QueuedWork& /*work*/) {}
  // The work has ended, and a task has its effect between these two calls. Work that a fault drops gets neither.
  virtual void retiring(uint64_t /*number*/) {}
  virtual void retired(uint64_t /*number*/) {}

  // Its turn has come, and memory is as it will find it, unless other launches are running.
  virtual void launch_starting(const ObservedLaunch& /*launch*/, uint64_t /*cycle*/) {}
  // Also when a fault ends it. `instructions` are by their place in the kernel's code; a functional launch has none.
  virtual void launch_ended(const ObservedLaunch& /*launch*/,
                            std::span<const stats::InstructionRecord> /*instructions*/) {}
  // While the blocks are still as the fault left them.
  virtual void failed(const exec::Fault& /*fault*/) {}
  virtual void task_started(const Task& /*task*/, StreamId /*stream*/, uint64_t /*start*/, uint64_t /*end*/) {}

  // The rest is for timed launches.
  virtual void block_ended(const BlockSpan& /*block*/) {}
  // After each window, for each launch that is running. `counts` adds up its counters so far, which takes a while.
  virtual void launch_advanced(const ObservedLaunch& /*launch*/, const Progress& /*progress*/, uint64_t /*cycle*/,
                               const std::function<stats::Counts()>& /*counts*/) {}
  // Asked as each block starts on the SM. Null leaves that block's warps unobserved, and as fast as ever.
  // This one call comes from the thread that runs the SM.
  virtual sm::Observer* observer_of(uint32_t /*sm*/, size_t /*launch*/, uint64_t /*block*/) { return nullptr; }
};

}  // namespace warpsim::gpu
