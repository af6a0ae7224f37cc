// The caches for code and constants: an instruction cache and a cache for constant loads in the SM, one for constant
// operands in each sub-core, and behind them all a second level that fetches from L2.
//
// A launch loads the start of its code and its arguments into the second level. In hardware several SMs share that
// level; here each has a copy, and L2 merges their misses. All are direct-mapped, since they are read in long runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/memory/fetches.h"
#include "sim/memory/port.h"
#include "sim/sm/resident.h"

namespace warpsim::sm {

class ReadOnlyCaches {
 public:
  ReadOnlyCaches(const config::Config& config, memory::Port& port);

  // Each returns the cycle at which what is asked for is there. If it has to come from L2 that is `never`, and
  // `receive` names the waiter. A constant's address is its bank's start plus its offset.
  Cycle code(const RunningLaunch& launch, uint32_t number, Cycle now, uint32_t waiter) {
    const Entry& entry = code_.entry(launch.first_code_line + number);
    if (entry.block == launch.first_code_line + number && entry.ready <= now && entry.followed) return now;
    return fetch_code(launch, number, now, waiter);
  }
  Cycle operand(const RunningLaunch& launch, unsigned sub_core, uint64_t address, Cycle now, uint32_t waiter) {
    return constant(constants_[sub_core + 1], launch, address, now, waiter);
  }
  Cycle load(const RunningLaunch& launch, uint64_t address, Cycle now, uint32_t waiter) {
    return constant(constants_[0], launch, address, now, waiter);
  }

  // Calls `visit` with each waiter, and the cycle at which it has its data.
  template <class Visit>
  void receive(memory::Reply reply, Cycle now, Visit&& visit) {
    const memory::Line line = fetches_[reply.id()].line;
    second_.entry(line) = {line};
    fetches_.release(reply.id(), [&](uint32_t waiter) { visit(waiter, now + second_latency_); });
    fetches_.remove(reply.id());
  }

  // Brings its own fields into the host's cache.
  void prefetch() const {
    memory::prefetch(this, &fetches_);
    memory::prefetch(constants_);
  }
  void clear_constants();

 private:
  struct Entry {
    uint64_t block = 0;
    Cycle ready : 63 = 0;
    bool followed : 1 = false;  // The code after it has been asked for.
  };

  class Tags {
   public:
    explicit Tags(uint64_t entries) : count_(std::max<uint64_t>(entries, 1)), entries_(count_.value()) {}
    Entry& entry(uint64_t block) { return entries_[count_.divide(static_cast<uint32_t>(block)).bin]; }
    void clear() { std::ranges::fill(entries_, Entry{}); }

   private:
    memory::Divisor count_;
    std::vector<Entry> entries_;
  };

  Cycle fetch_code(const RunningLaunch& launch, uint32_t number, Cycle now, uint32_t waiter);
  Cycle code_line(const RunningLaunch& launch, uint32_t number, Cycle now, uint32_t waiter);
  Cycle constant(Tags& tags, const RunningLaunch& launch, uint64_t address, Cycle now, uint32_t waiter);
  bool in_second_level(const RunningLaunch& launch, memory::Line line, Cycle now, uint32_t waiter);

  memory::Port& port_;
  uint32_t prefetch_lines_;
  uint32_t second_prefetch_lines_;
  uint32_t preloaded_lines_;
  uint32_t constant_line_bytes_;
  uint32_t constant_fill_lines_;
  Cycle second_latency_;
  memory::Ticks preload_time_;
  memory::Ticks code_time_;
  memory::Ticks constant_time_;
  memory::Resource code_bus_;
  memory::Resource constant_bus_;
  Tags code_;
  std::vector<Tags> constants_;  // For loads, and then for each sub-core's operands.
  Tags second_;
  memory::Fetches<uint32_t> fetches_;
};

}  // namespace warpsim::sm
