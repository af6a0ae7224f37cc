// One DRAM channel: a queue, banks that each have a row open, and a data bus.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/config/policy.h"
#include "sim/memory/fabric.h"

namespace warpsim::memory {

// The state of a channel's banks and bus. Rows are opened while other banks use the bus, so an access that has been
// waiting may already have its row open by the time that it is chosen.
class DramBanks {
 public:
  // Refreshes are timed from the cycle `start`.
  DramBanks(const config::Config& config, uint32_t channel, Cycle start);

  [[nodiscard]] Ticks bus_free() const { return bus_free_; }
  [[nodiscard]] bool row_open(const DramAccess& access) const {
    const Bank& bank = banks_[access.bank];
    return bank.row == access.row &&
           access.time * ticks_per_cycle < std::min(bank.refresh, bank.closable + row_timeout_);
  }
  // When the access could have the bus, if it were next.
  [[nodiscard, gnu::always_inline]] Ticks earliest(const DramAccess& access) const {
    const Ticks ready = row_open(access) ? access.time * ticks_per_cycle : activation(access) + activate_;
    return std::max(ready, bus_free_ + (access.write == writing_ ? 0 : turnaround_));
  }
  // Returns when its transfer starts.
  Ticks serve(const DramAccess& access);

 private:
  struct Bank {
    uint32_t row = UINT32_MAX;  // The last that was opened.
    Ticks closable = 0;         // When it could start closing its row.
    Ticks refresh = 0;          // The start of its first refresh since it opened the row.
  };

  // When its row can be opened: once the old one has closed, by timeout or for this access, and outside any refresh.
  [[nodiscard]] Ticks activation(const DramAccess& access) const {
    const Bank& bank = banks_[access.bank];
    const Ticks arrival = access.time * ticks_per_cycle;
    const Ticks closed = std::clamp(arrival, bank.closable, bank.closable + row_timeout_) + precharge_;
    const Ticks time = std::max({arrival, closed, activate_free_});
    if (time < bank.refresh) return time;
    const Ticks phase = (time - bank.refresh) % refresh_interval_;
    return time + std::max(refresh_, phase) - phase;
  }

  Ticks sector_time_;
  Ticks activate_;
  Ticks precharge_;
  Ticks row_held_;  // The least time for which a row is open (tRAS).
  Ticks row_timeout_;
  Ticks activate_interval_;
  Ticks turnaround_;
  Ticks refresh_;
  Ticks refresh_interval_;
  Ticks bus_free_ = 0;
  Ticks activate_free_ = 0;
  bool writing_ = false;
  std::vector<Bank> banks_;
};

class DramScheduler {
 public:
  virtual ~DramScheduler() = default;
  // Returns the position of the access to serve next. `queue` is never empty, and has the oldest first.
  // It may end with accesses that have yet to arrive, which `earliest` allows for.
  virtual size_t pick(std::span<const DramAccess> queue, const DramBanks& banks) = 0;
};

inline const config::Choice dram_scheduler{"dram.scheduler", config::Policies<DramScheduler>::names,
                                           "The order in which a channel serves its queue."};

// With every channel busy, and no time lost.
double peak_dram_bytes_per_cycle(const config::Config& config);

class DramChannel {
 public:
  DramChannel(const config::Config& config, uint32_t number, Cycle start = 0);

  void run(Fabric& fabric, Window window, Worker worker);
  // When it will start on an access, unless others come.
  [[nodiscard]] Cycle next_cycle() const { return queue_.empty() ? never : next_cycle_; }

 private:
  uint32_t number_;
  size_t depth_;
  Cycle latency_;
  Cycle next_cycle_ = 0;
  DramBanks banks_;
  std::unique_ptr<DramScheduler> scheduler_;
  Inbox<DramAccess> queue_;  // The scheduler sees the first `depth_`. The slices' credits bound the rest.
};

}  // namespace warpsim::memory
