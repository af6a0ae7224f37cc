// The link between L2's partitions. All the slices share it, and they run a window independently. So it is modelled as
// a fluid: what was sent in a window beyond what the link could carry is the delay that everything meets in the next.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/config/memory_parameters.h"
#include "sim/memory/time.h"

namespace warpsim::memory {

class PartitionLink {
 public:
  explicit PartitionLink(const config::Config& config) : flits_per_cycle_(config[config::l2::link_rate]) {}

  [[nodiscard]] Cycle delay(Cycle now) const { return std::max(drained_, now) - now; }

  // After a window.
  void carry(uint64_t flits, Cycle window_begin) {
    drained_ = std::max(drained_, window_begin) + static_cast<Cycle>(static_cast<double>(flits) / flits_per_cycle_);
  }

 private:
  double flits_per_cycle_;
  Cycle drained_ = 0;
};

}  // namespace warpsim::memory
