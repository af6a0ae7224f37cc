// What one SM has done to global memory during a window, in issue order, for everyone to see at the window's end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "isa/machine.h"
#include "sim/exec/memory.h"

namespace warpsim::exec {

class Log {
 public:
  void add(uint64_t cycle, std::byte* memory, const isa::Footprint& footprint, isa::Transfer transfer,
           std::span<const isa::Row> operands, isa::Row* results);
  // Anything else that has to happen in order: a service or a fault.
  void add(uint64_t cycle, std::function<void()> event);

  // Has the observers told once the access that was added last is applied.
  void follow_last(const Warp& warp);

  // Must be called for every write before it is added.
  void note_written(const Allocation& allocation) { written_ |= bit_of(allocation); }
  // Where a load finds `memory` as this log has left it.
  isa::Place read_through(std::byte* memory, const isa::Footprint& footprint, const Allocation& allocation) {
    return (written_ & bit_of(allocation)) == 0 ? isa::Place{memory} : overlay(memory, footprint);
  }

  [[nodiscard]] size_t size() const { return entries_.size(); }
  [[nodiscard]] uint64_t cycle(size_t index) const { return entries_[index].cycle; }
  void prefetch(size_t index) const { __builtin_prefetch(entries_[index].memory, 1); }
  void apply(size_t index);
  void clear();

 private:
  struct Entry {
    uint64_t cycle = 0;
    std::byte* memory = nullptr;
    isa::Transfer transfer = nullptr;  // Null for an event.
    isa::Row* results = nullptr;
    isa::Footprint footprint;
    uint32_t first = 0;  // Into rows_: the offsets, if scattered, and then the operands. Or into events_.
  };

  static constexpr unsigned filter_bits = 14;

  static uint64_t bit_of(const Allocation& allocation) { return 1ULL << (allocation.serial % 64); }
  [[nodiscard]] isa::Footprint footprint_of(const Entry& entry) const;
  [[nodiscard]] const isa::Row* operands_of(const Entry& entry) const;
  void update_filter();
  [[nodiscard]] bool may_overlap(const isa::Footprint& footprint) const;
  isa::Place overlay(std::byte* memory, const isa::Footprint& load);

  uint64_t written_ = 0;  // The allocations that it writes, hashed to a bit each.
  std::vector<Entry> entries_;
  std::vector<isa::Row> rows_;
  std::vector<std::function<void()>> events_;
  // The sectors that the first `filtered_` entries write, hashed to a bit each. Filled only when a load needs it.
  size_t filtered_ = 0;
  std::array<uint64_t, (1U << filter_bits) / 64> filter_{};
  alignas(64) std::array<std::byte, 1024> patched_{};  // A load's view.
};

}  // namespace warpsim::exec
