// Simulated time, and resources that serve one request after another.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace warpsim::memory {

using Cycle = uint64_t;
// Later than any run lasts, and small enough to share a word with other fields.
inline constexpr Cycle never = (Cycle{1} << 40U) - 1;

// 256ths of a cycle, for units on other clocks.
using Ticks = uint64_t;
inline constexpr Ticks ticks_per_cycle = 256;
inline Ticks to_ticks(double cycles) { return static_cast<Ticks>(std::llround(cycles * ticks_per_cycle)); }

// A resource whose requests arrive in time order needs no queue: only the time at which it is next free.
class Resource {
 public:
  // Returns the cycle in which the work starts.
  Cycle take(Cycle arrival, Ticks work) {
    const Ticks start = std::max(free_, arrival * ticks_per_cycle);
    free_ = start + work;
    return start / ticks_per_cycle;
  }

  [[nodiscard]] Cycle free() const { return free_ / ticks_per_cycle; }

 private:
  Ticks free_ = 0;
};

}  // namespace warpsim::memory
