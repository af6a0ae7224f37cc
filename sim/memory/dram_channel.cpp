#include "sim/memory/dram_channel.h"

#include "sim/config/memory_parameters.h"
#include "sim/stats/counters.h"

namespace warpsim::memory {

namespace dram = config::dram;

double peak_dram_bytes_per_cycle(const config::Config& config) {
  const uint64_t bits_per_microsecond = config[dram::channels] * config[dram::bus_bits] * 2 * config[dram::clock];
  return static_cast<double>(bits_per_microsecond) / 8 / static_cast<double>(config[config::sm::clock]);
}

DramBanks::DramBanks(const config::Config& config, uint32_t channel, Cycle start)
    : sector_time_(to_ticks(static_cast<double>(sector_bytes * config[dram::channels]) /
                            peak_dram_bytes_per_cycle(config) / config[dram::efficiency])),
      activate_(config[dram::activate] * ticks_per_cycle),
      precharge_(config[dram::precharge] * ticks_per_cycle),
      row_held_(std::max(config[dram::row_cycle] * ticks_per_cycle, precharge_) - precharge_),
      row_timeout_(config[dram::row_timeout] * ticks_per_cycle),
      activate_interval_(to_ticks(config[dram::activate_interval])),
      turnaround_(config[dram::turnaround] * ticks_per_cycle),
      refresh_(config[dram::refresh] * ticks_per_cycle),
      refresh_interval_(config[dram::refresh_interval] * ticks_per_cycle),
      banks_(config[dram::banks]) {
  // The banks take turns, from a phase that differs from channel to channel.
  const Ticks phase = scramble(channel, refresh_interval_);
  for (size_t i = 0; i < banks_.size(); ++i) {
    const Ticks first = start * ticks_per_cycle + (phase + refresh_interval_ * i / banks_.size()) % refresh_interval_;
    banks_[i].refresh = refresh_ != 0 ? first : never * ticks_per_cycle;
  }
}

Ticks DramBanks::serve(const DramAccess& access) {
  const Ticks start = earliest(access);
  Bank& bank = banks_[access.bank];
  if (!row_open(access)) {
    const Ticks opened = activation(access);
    activate_free_ = opened + activate_interval_;
    bank.row = access.row;
    bank.closable = opened + row_held_;
    if (opened >= bank.refresh) bank.refresh += ((opened - bank.refresh) / refresh_interval_ + 1) * refresh_interval_;
  }
  bus_free_ = start + access.sectors * sector_time_;
  bank.closable = std::max(bank.closable, bus_free_);
  writing_ = access.write;
  return start;
}

DramChannel::DramChannel(const config::Config& config, uint32_t number, Cycle start)
    : number_(number),
      depth_(config[dram::queue]),
      latency_(config[dram::latency]),
      banks_(config, number, start),
      scheduler_(config::Policies<DramScheduler>::make(config, dram_scheduler)) {}

void DramChannel::run(Fabric& fabric, Window window, Worker worker) {
  queue_.collect(fabric.accesses, number_);
  while (!queue_.empty()) {
    const std::span visible(queue_.begin(), std::min(queue_.size(), depth_));
    const size_t chosen = scheduler_->pick(visible, banks_);
    if (chosen >= visible.size()) config::broken_policy("dram.scheduler picked an access that is not in its queue");
    // An access that comes in the next window might be able to go sooner.
    next_cycle_ = banks_.earliest(visible[chosen]) / ticks_per_cycle;
    if (next_cycle_ >= window.end) break;
    const DramAccess access = queue_.take(chosen);
    stats::Counts& counts = fabric.counts[worker][access.launch];
    ++counts[banks_.row_open(access) ? stats::dram_row_hits : stats::dram_row_misses];
    const Cycle start = std::max(banks_.serve(access) / ticks_per_cycle, window.begin);
    fabric.done.post(worker, access.group, {start + latency_, access.fetch});
  }
}

}  // namespace warpsim::memory
