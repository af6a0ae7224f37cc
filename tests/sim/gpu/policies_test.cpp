// What each policy is for, on `tiny`.
#include <gtest/gtest.h>

#include <algorithm>

#include "sim/sm/warp_scheduler.h"
#include "sim/stats/counters.h"
#include "tests/sim/gpu/rig.h"

namespace warpsim::gpu {
namespace {

// The first 31 warps poll shared memory, with more work than the scheduler has cycles, until the last sets it.
const std::string wait_for_the_last = R"(
        s2r r0, tid_x
        setp.ge.u32 p0, r0, 992
        @p0 bra set
  poll: ld.shared.volatile.b32 r1, [0x400]
        )" + repeated("add.s32 r2, r0, 1", 8) +
                                      R"(
        setp.ne.u32 p1, r1, 77
        @p1 bra poll
        exit
   set: )" + repeated("add.s32 r2, r2, 1", 50) +
                                      R"(
        mov.b32 r1, 77
        st.shared.volatile.b32 [0x400], r1)";

// Its choice never changes, and is as bad as it can be for that kernel.
class OnlyTheFirst final : public sm::WarpScheduler {
 public:
  OnlyTheFirst() { allowed = 1; }
  unsigned pick(const sm::ReadyWarps& ready) override { return ready.oldest(); }
};

const config::Registered<sm::WarpScheduler, OnlyTheFirst> registered{"only_the_first"};

TEST(Schedulers, NoneStarvesTheWarpThatOthersWaitFor) {
  for (const std::string& name : sm::warp_scheduler.choices()) {
    Rig rig({"sm.scheduler=" + name}, {.max_cycles = 100000});
    EXPECT_NO_THROW(rig.time(wait_for_the_last, 1024)) << name;
  }
  Rig unguarded({"sm.scheduler=only_the_first", "sm.starvation_limit=1e9"}, {.max_cycles = 100000});
  EXPECT_THROW(unguarded.time(wait_for_the_last, 1024), exec::Fault);
}

TEST(Schedulers, ThrottledWarpsRunWhileTheOthersAreAtABarrier) {
  Rig rig({"sm.scheduler=only_the_first", "sm.starvation_limit=1e9"}, {.max_cycles = 2000});
  EXPECT_NO_THROW(rig.time(repeated("bar.sync 0", 3), 128));
}

// Each of 32 warps rereads 32 lines of its own. L1 holds 128 lines, so only a few warps at a time can hit.
TEST(Schedulers, CacheAwareKeepsWorkingSetsInL1) {
  const auto time = [](const std::string& scheduler) {
    return Rig({"sm.scheduler=" + scheduler})
        .time(R"(
        s2r r0, tid_x
        mad.wide.u32 r4:5, r0, 128, in
        mov.b32 r1, 100
  loop: ld.global.b32 r2, [r4:5]
        add3.u32 r1, r1, r2, -1
        setp.ne.u32 p0, r1, 0
        @p0 bra loop)",
              1024);
  };
  const stats::Timing plain = time("gto");
  const stats::Timing throttled = time("cache_aware");
  EXPECT_LT(throttled.counts[stats::l1_misses], plain.counts[stats::l1_misses] / 2);
  EXPECT_LT(throttled.cycles, plain.cycles);
}

// A table of 64 lines is reread 40 times, with 192 new lines between the readings. LRU never hits. If the stream is
// kept out, most of the 39 rereadings do.
TEST(CachePolicies, BypassKeepsAStreamFromEvictingATable) {
  const auto hits = [](const std::string& policy) {
    return Rig({"l1.policy=" + policy})
        .time(R"(
        s2r r0, tid_x
        mad.wide.u32 r4:5, r0, 128, in
        mov.b32 r1, 0
  loop: ld.global.b32 r2, [r4:5]
        ld.global.b32 r2, [r4:5 + 4096]
        mad.u32 r3, r1, 192, r0
        mad.wide.u32 r6:7, r3, 128, out
        ld.global.b32 r2, [r6:7]
        ld.global.b32 r2, [r6:7 + 4096]
        ld.global.b32 r2, [r6:7 + 8192]
        ld.global.b32 r2, [r6:7 + 12288]
        ld.global.b32 r2, [r6:7 + 16384]
        ld.global.b32 r2, [r6:7 + 20480]
        add.s32 r1, r1, 1
        setp.ne.u32 p0, r1, 40
        @p0 bra loop)")
        .counts[stats::l1_hits];
  };
  EXPECT_EQ(hits("lru"), 0);
  EXPECT_GT(hits("pc_bypass"), 39 * 64 / 2);
}

// L1 is one set of 4 lines. Streaming reads take one another's way, so a line that was read before them stays.
TEST(CachePolicies, ThoseBuiltOnLruEvictStreamingDataFirst) {
  for (const char* policy : {"lru", "next_line", "pc_bypass"}) {
    const stats::Timing timing = Rig({"l1.size=66048", std::string("l1.policy=") + policy}).time(R"(
        s2r r0, tid_x
        mov.b64 r4:5, in
        mad.wide.u32 r6:7, r0, 256, out
        ld.global.b32 r2, [r4:5]
        ld.global.cs.b32 r2, [r6:7]
        ld.global.b32 r2, [r4:5])");
    EXPECT_EQ(timing.counts[stats::l1_hits], 1) << policy;
  }
}

// With 16 lines, 32 misses take two trips to L2 of 100 cycles, and not one.
TEST(L1, ASmallOneHasFewerMissesInFlight) {
  const auto cycles = [](const std::string& size) {
    return Rig({"l1.min_reads=1", "l1.size=" + size})
        .time_warm("s2r r0, tid_x\n mad.wide.u32 r4:5, r0, 128, in\n ld.global.b32 r2, [r4:5]\n add.s32 r2, r2, 1")
        .cycles;
  };
  // The seventeenth leaves when the first is back, and not 16 cycles after it.
  EXPECT_EQ(cycles("66KiB") - cycles("80KiB"), 100 - 16);
}

TEST(Placements, PutBlocksWhereTheySay) {
  const auto sms = [](const std::string& placement) {
    Rig rig({"launch.placement=" + placement, "sm.count=3", "sm.max_blocks=4"});
    rig.time("s2r r0, ctaid_x\n s2r r1, smid\n mad.wide.u32 r4:5, r0, 4, out\n st.global.b32 [r4:5], r1", 32, 6);
    return rig.output(6);
  };
  using Sms = std::vector<uint32_t>;
  EXPECT_EQ(sms("round_robin"), (Sms{0, 1, 2, 0, 1, 2}));
  EXPECT_EQ(sms("least_loaded"), (Sms{0, 1, 2, 0, 1, 2}));
  EXPECT_EQ(sms("neighbours"), (Sms{0, 0, 1, 1, 2, 2}));
  EXPECT_EQ(sms("packed"), (Sms{0, 0, 0, 0, 1, 1}));
}

}  // namespace
}  // namespace warpsim::gpu
