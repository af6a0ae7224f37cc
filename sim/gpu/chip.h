// The timed GPU's parts, and the window in which they run.
//
// Within a window the SMs run independently, since nothing that one does can reach another so soon. Then the memory
// side catches up in phases. Every phase's parts may run in any order, or at once, with the same outcome.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "sim/gpu/dispatcher.h"
#include "sim/gpu/engine.h"
#include "sim/gpu/workers.h"
#include "sim/memory/dram_channel.h"
#include "sim/memory/slice_group.h"

namespace warpsim::gpu {

class Chip {
 public:
  // It is switched on at the cycle `start`.
  Chip(const EngineContext& context, Cycle start);

  [[nodiscard]] unsigned workers() const { return workers_.count(); }
  void forget_threads() { workers_.forget_threads(); }
  Dispatcher& dispatcher() { return dispatcher_; }

  // The next cycle, from `now` on, in which anything happens; `never` if nothing will.
  [[nodiscard]] Cycle next_cycle(Cycle now) const;
  // Returns the window's end. `ended` is called for each block that finished.
  Cycle run_window(Cycle begin, const std::function<void(uint32_t sm, const sm::BlockEnd&)>& ended);
  [[nodiscard]] exec::Fault deadlock() const { return exec::deadlock(cores_); }
  [[nodiscard]] std::span<exec::Core* const> cores() const { return cores_; }

  // What L2 and DRAM have counted for a launch slot.
  [[nodiscard]] stats::Counts counts(memory::LaunchSlot slot) const;
  void clear_counts(memory::LaunchSlot slot);
  void install_in_l2(exec::Address address, uint64_t bytes);

 private:
  sm::Sm& sm_at(uint32_t number);
  void run_sms(memory::Window window);
  void run_memory(memory::Window window);
  void plan_memory(memory::Window window);

  const config::Config& config_;
  exec::Environment& environment_;
  const std::vector<Observer*>& observers_;
  Cycle window_;
  bool shuffled_;
  std::mt19937_64 shuffler_;
  bool memory_busy_ = false;
  Cycle memory_next_ = memory::never;  // When L2 or DRAM next has something to do.

  Workers workers_;
  memory::Fabric fabric_;
  Dispatcher dispatcher_;
  std::vector<std::unique_ptr<sm::Sm>> sms_;  // Each is made when it first gets a block.
  std::vector<exec::Core*> cores_;            // Of those that are, in order.
  std::vector<uint32_t> due_;                 // The SMs that have work in this window.
  std::vector<memory::SliceGroup> groups_;
  std::vector<memory::DramChannel> channels_;
};

}  // namespace warpsim::gpu
