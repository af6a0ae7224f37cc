// An SM's two levels of constant cache. They serve both constant operands and constant loads.
#pragma once

#include <cstdint>

#include "isa/abi.h"
#include "sim/config/sm_parameters.h"
#include "sim/memory/read_only_cache.h"
#include "sim/sm/resident.h"

namespace warpsim::sm {

class ConstantCache {
 public:
  ConstantCache(const config::Config& config, memory::Port& port)
      : line_bytes_(config[config::constant::line]),
        miss_(config[config::constant::miss]),
        first_(config[config::constant::size] / line_bytes_),
        second_(config[config::constant::second_size], port, memory::Client::constant) {}

  // `address` is a bank's start plus an offset. Returns what a miss adds to the access: `never` if the line has to come
  // from L2, in which case `waiter` is named when it does, and miss() has yet to pass.
  Cycle read(const RunningLaunch& launch, uint64_t address, Cycle now, uint32_t waiter) {
    address += address < isa::abi::bank_bytes ? launch.launch_constants : launch.module_constants;
    if (first_.holds(address / line_bytes_)) return 0;
    if (!second_.read(address / memory::line_bytes, now, launch.slot, waiter)) return never;
    first_.insert(address / line_bytes_);
    return miss_;
  }

  [[nodiscard]] Cycle miss() const { return miss_; }
  memory::ReadOnlyCache& second_level() { return second_; }

  void clear() {
    first_.clear();
    second_.clear();
  }

 private:
  uint64_t line_bytes_;
  Cycle miss_;
  memory::DirectTags first_;
  memory::ReadOnlyCache second_;
};

}  // namespace warpsim::sm
