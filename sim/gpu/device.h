// The simulated GPU: the one object that every caller drives. Work is queued on streams, and the device advances
// only inside calls that wait, so host time never leaks into simulated time. Not thread-safe.
//
// Any call that advances the device may throw exec::Fault. All queued work is then dropped.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/config/config.h"
#include "sim/exec/fault.h"
#include "sim/exec/launch.h"
#include "sim/stats/launch_record.h"

namespace warpsim::gpu {

struct Progress {
  const stats::LaunchRecord* launch = nullptr;
  uint64_t blocks_done = 0;
  uint64_t blocks = 0;
  uint64_t cycles = 0;
  uint64_t warp_instructions = 0;
};

struct Options {
  bool functional = false;
  bool cold_caches = false;       // One launch at a time, with the caches emptied before each.
  unsigned threads = 0;           // 0 chooses.
  uint64_t max_cycles = 0;        // Per launch; 0 for no limit.
  uint64_t max_instructions = 0;  // Likewise, in warp instructions.
  uint64_t shuffle_seed = 0;      // Not 0: SMs are visited in a shuffled order, which must change nothing.
  // If set, the launches that it refuses run functionally, and all run one at a time. `index` is in launches().
  std::function<bool(size_t index, const std::string& kernel)> is_timed;
  std::function<void(const Progress&)> on_progress;  // Called a few times a second during long waits.

  [[nodiscard]] bool times(size_t index, const std::string& kernel) const {
    return !functional && (!is_timed || is_timed(index, kernel));
  }
};

using StreamId = uint32_t;
// Waits for earlier work on every blocking stream, and later work on those waits for it.
inline constexpr StreamId default_stream = 0;

// A point in a stream.
struct Marker {
  std::optional<uint64_t> cycle;  // Set once the stream has got there.
};

// Work other than a kernel: a copy, a fill or a callback.
struct Task {
  enum class Path : uint8_t { none, to_device, to_host, within_device };

  std::function<void()> effect;  // Called when the task ends. It may not call the device's queues.
  Path path = Path::none;        // With `bytes`, sets how long it takes.
  uint64_t bytes = 0;
  exec::Address written = 0;  // The start of the device memory that it writes, which is left in L2; or 0.
};

// CUDA's limits on a launch's shape, besides block.max_threads.
inline constexpr isa::Dim3 largest_grid{0x7fffffff, 65535, 65535};
inline constexpr isa::Dim3 largest_block{1024, 1024, 64};

// A launch that this GPU cannot run.
struct BadLaunch : std::invalid_argument {
  enum class Cause : uint8_t { shape, registers, shared_memory, too_many_cooperative_blocks };

  BadLaunch(Cause why, const std::string& message) : std::invalid_argument(message), cause(why) {}
  Cause cause;
};

// Makes a device that is advancing throw a Fault of the kind `limit`, which says where the warps are. False if none is.
// Safe in a signal handler.
bool interrupt();

// How to run a launch again, with one cost removed.
struct Rehearsal {
  stats::Cause removed = stats::Cause::none;
  uint64_t max_cycles = 0;
  // If not 0, the grid repeats to keep the GPU full, and the launch ends once this many warp instructions have issued.
  uint64_t work = 0;
};

class Observer;

class Device {
 public:
  Device(config::Config config, Options options);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const config::Config& config() const;
  // Memory, textures and limits. Wait for the work that uses a thing before changing it.
  [[nodiscard]] exec::Environment& environment();
  // Before any work is queued. It must last for as long as the device runs.
  void observe(Observer& observer);
  exec::Module& load(std::unique_ptr<isa::Program> program);

  // A lower `priority` gets its blocks dispatched first.
  StreamId create_stream(bool blocking = true, int priority = 0);
  // Work already on it still runs.
  void destroy_stream(StreamId stream);

  // Throws BadLaunch.
  void launch(StreamId stream, exec::LaunchRequest request, std::optional<uint32_t> preferred_carveout_pct = {});
  void enqueue(StreamId stream, Task task);
  std::shared_ptr<const Marker> mark(StreamId stream);
  // Later work on `stream` waits for the marker.
  void wait(StreamId stream, std::shared_ptr<const Marker> marker);

  void synchronize();
  void synchronize(StreamId stream);
  void synchronize(const Marker& marker);
  // Asks `done` between steps, and returns once it says so or no work is left.
  void run_until(const std::function<bool()>& done);
  // Advances by a fixed step, for a host that polls.
  void poll();
  [[nodiscard]] bool idle() const;
  [[nodiscard]] bool idle(StreamId stream) const;

  // How far the host has got, on the device's clock.
  [[nodiscard]] uint64_t host_cycle() const;
  // Only in a copy of the process, forked within Observer::launch_starting, which must then exit. Runs that launch to
  // its end, with no output and no later work, and returns its cycles.
  uint64_t rehearse(const Rehearsal& rehearsal);

  [[nodiscard]] double nanoseconds(uint64_t cycles) const;
  // In the order they were made.
  [[nodiscard]] const std::vector<stats::LaunchRecord>& launches() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace warpsim::gpu
