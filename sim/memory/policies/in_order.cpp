// Serves DRAM accesses strictly as they came.
#include "sim/memory/dram_channel.h"

namespace warpsim::memory {
namespace {

class InOrder final : public DramScheduler {
  size_t pick(std::span<const DramAccess> /*queue*/, const DramBanks& /*banks*/) override { return 0; }
};

const config::Registered<DramScheduler, InOrder> registered{"in_order"};

}  // namespace
}  // namespace warpsim::memory
