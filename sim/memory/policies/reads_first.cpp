// Warps wait for reads and not for writes. So writes are put off until they crowd the queue, and then go in a batch.
// Within each kind, the access that can start soonest goes first.
#include <algorithm>

#include "sim/memory/dram_channel.h"

namespace warpsim::memory {
namespace {

const config::Integer batch{
    "dram.reads_first.batch", config::Unit::count, {1, 4096}, "Waiting writes at which a channel turns to them.", 12};

class ReadsFirst final : public DramScheduler {
 public:
  explicit ReadsFirst(const config::Config& config) : batch_(config[batch]) {}

 private:
  size_t pick(std::span<const DramAccess> queue, const DramBanks& banks) override {
    const Ticks now = std::max(banks.bus_free(), queue.front().time * ticks_per_cycle);
    queue = {queue.begin(), std::ranges::upper_bound(queue, now / ticks_per_cycle, {}, &DramAccess::time)};
    const size_t writes = std::ranges::count_if(queue, [](const DramAccess& access) { return access.write; });
    draining_ = writes >= batch_ || (draining_ && writes != 0);
    const auto rank = [&](const DramAccess& access) {
      return std::pair(access.write != draining_, banks.earliest(access));
    };
    return std::ranges::min_element(queue, {}, rank) - queue.begin();
  }

  size_t batch_;
  bool draining_ = false;
};

const config::Registered<DramScheduler, ReadsFirst> registered{"reads_first"};

}  // namespace
}  // namespace warpsim::memory
