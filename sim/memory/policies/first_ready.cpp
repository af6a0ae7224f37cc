// First ready, first come, first served: the oldest access that leaves the bus idle for the least time. That favours
// open rows, and batches reads with reads and writes with writes.
#include "sim/memory/dram_channel.h"

namespace warpsim::memory {
namespace {

class FirstReady final : public DramScheduler {
  size_t pick(std::span<const DramAccess> queue, const DramBanks& banks) override {
    size_t best = 0;
    Ticks soonest = banks.earliest(queue[0]);
    for (size_t i = 1; i < queue.size() && soonest > std::max(banks.bus_free(), queue[i].time * ticks_per_cycle); ++i) {
      const Ticks start = banks.earliest(queue[i]);
      best = start < soonest ? i : best;
      soonest = std::min(soonest, start);
    }
    return best;
  }
};

const config::Registered<DramScheduler, FirstReady> registered{"first_ready"};

}  // namespace
}  // namespace warpsim::memory
