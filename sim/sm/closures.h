// The recent cycles in which a unit took no instruction. They tell what kept a ready warp waiting: the unit, or just
// other warps.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "sim/sm/scoreboard.h"

namespace warpsim::sm {

class Closures {
 public:
  // It is closed from `from` until just before `until`.
  void add(Cycle from, Cycle until) {
    if (until <= std::max(from, end_)) return;
    history_ = shifted(history_, until - end_) | lowest(until - from);
    end_ = until;
  }

  // How many cycles it has been closed since `cycle`. Beyond its memory, it is taken to have been as it is of late.
  [[nodiscard]] Cycle since(Cycle cycle) const {
    const Cycle span = std::max(end_, cycle) - cycle;
    return std::popcount(history_ & lowest(span)) * std::max(span, memory_span) / memory_span;
  }

 private:
  static constexpr Cycle memory_span = 64;

  static uint64_t shifted(uint64_t bits, Cycle count) { return count < memory_span ? bits << count : 0; }
  static uint64_t lowest(Cycle count) { return ~shifted(~uint64_t{0}, count); }

  Cycle end_ = 0;
  uint64_t history_ = 0;  // Bit i is for cycle end_ - 1 - i.
};

}  // namespace warpsim::sm
