// What runs launches for the device: the cycle-level GPU, or the functional runner.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/exec/core.h"
#include "sim/gpu/device.h"
#include "sim/gpu/observer.h"
#include "sim/memory/time.h"

namespace warpsim::gpu {

using memory::Cycle;

// A launch whose turn has come.
struct Job {
  exec::LaunchRequest request;
  std::optional<uint32_t> preferred_carveout_pct;
  size_t record = 0;  // Its place in the device's launches.
  int priority = 0;
  Cycle start = 0;
  Rehearsal rehearsal;
  std::shared_ptr<Marker> done;  // The engine sets it, perhaps to a cycle that is yet to come.
};

class Engine {
 public:
  virtual ~Engine() = default;

  virtual void start(Job job) = 0;
  [[nodiscard]] virtual bool busy() const = 0;
  // Runs for a short while from `now`, passing over idle cycles but not beyond `until`. Returns the cycle reached.
  virtual Cycle advance(Cycle now, Cycle until) = 0;
  // Of the oldest launch that is running.
  [[nodiscard]] virtual Progress progress() const = 0;
  // After a fault: records the figures so far. The engine is not used again.
  virtual void abandon(Cycle now) = 0;
  // In a copy of the process made by fork, where the other threads do not exist.
  virtual void forget_threads() {}
  // A copy or fill has written this memory.
  virtual void written(exec::Address /*address*/, uint64_t /*bytes*/) {}
};

// What an engine works with. All of it outlives the engine.
struct EngineContext {
  const config::Config& config;
  const Options& options;
  exec::Environment& environment;
  std::vector<stats::LaunchRecord>& records;
  const std::vector<Observer*>& observers;
};

std::unique_ptr<Engine> make_timed_engine(EngineContext context);
std::unique_ptr<Engine> make_functional_engine(EngineContext context);

// Marks the time in which interrupt() has an effect.
struct Interruptible {
  Interruptible();
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
};

// Throws if the cycle is beyond what the clock can count.
void check_clock(Cycle cycle);

// Throws if the launch has passed --max-cycles or --max-instructions, or was interrupted. The message says where its
// warps on `cores` are.
void check_limits(const Options& options, const Progress& progress, std::span<exec::Core* const> cores);

}  // namespace warpsim::gpu
