// A policy that breaks its interface's contract stops the run, and is named.
#include <gmock/gmock.h>

#include "sim/gpu/dispatcher.h"
#include "sim/memory/dram_channel.h"
#include "sim/memory/lru.h"
#include "tests/sim/gpu/rig.h"

namespace warpsim {
namespace {

using memory::CacheAccess;
using memory::Set;

struct AbsentWarp final : sm::WarpScheduler {
  unsigned pick(const sm::ReadyWarps& ready) override { return ready.oldest() + 1; }
};

struct FillPastTheEnd final : memory::LeastRecentlyUsed {
  size_t on_fill(const CacheAccess& /*access*/, Set set, memory::Way& /*way*/) override { return set.size(); }
};

struct VictimPastTheEnd final : memory::LeastRecentlyUsed {
  size_t victim(const CacheAccess& /*access*/, Set set) override { return set.size(); }
};

struct BinPastTheEnd final : memory::AddressHash {
  [[nodiscard]] memory::Placed place(uint64_t number, const memory::Divisor& bins) const override {
    return {static_cast<uint32_t>(bins.value()), number};
  }
};

struct AccessPastTheEnd final : memory::DramScheduler {
  size_t pick(std::span<const memory::DramAccess> queue, const memory::DramBanks& /*banks*/) override {
    return queue.size();
  }
};

struct SmPastTheEnd final : gpu::BlockPlacement {
  size_t pick(std::span<const uint32_t> candidates, std::span<const gpu::Resources> /*in_use*/,
              uint64_t /*block*/) override {
    return candidates.size();
  }
};

const config::Registered<sm::WarpScheduler, AbsentWarp> absent_warp{"broken"};
const config::Registered<memory::CachePolicy, FillPastTheEnd> bad_fill{"bad_fill"};
const config::Registered<memory::CachePolicy, VictimPastTheEnd> bad_victim{"bad_victim"};
const config::Registered<memory::AddressHash, BinPastTheEnd> bad_bin{"broken"};
const config::Registered<memory::DramScheduler, AccessPastTheEnd> bad_access{"broken"};
const config::Registered<gpu::BlockPlacement, SmPastTheEnd> bad_sm{"broken"};
const config::Registered<memory::CachePolicy, memory::LeastRecentlyUsed> second_fifo{"fifo"};

TEST(Policies, ThatBreakTheirContractsStopTheRun) {
  const std::pair<std::string, std::string> cases[] = {
      {"sm.scheduler=broken", "sm.scheduler picked a warp that is not ready"},
      {"l1.policy=bad_fill", "put a line outside its set"},
      {"l2.policy=bad_victim", "chose a victim outside its set"},
      {"l2.hash=broken", "l2.hash chose a bin that does not exist"},
      {"dram.scheduler=broken", "dram.scheduler picked an access that is not in its queue"},
      {"launch.placement=broken", "launch.placement picked no candidate"},
      {"l1.policy=fifo", "two are registered as 'fifo'"},
  };
  for (const auto& [change, message] : cases) {
    // One warp reads 32 lines, and L2 holds 8.
    gpu::Rig rig({"l2.size=1KiB", change});
    const auto run = [&] { rig.time("s2r r0, tid_x\n mad.wide.u32 r4:5, r0, 128, in\n ld.global.b32 r2, [r4:5]"); };
    EXPECT_THAT(run, testing::ThrowsMessage<std::logic_error>(testing::HasSubstr(message))) << change;
  }
}

}  // namespace
}  // namespace warpsim
