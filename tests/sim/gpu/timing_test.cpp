// Cycle counts on `tiny`, each derived from configs/tiny.toml. An instruction issued in cycle t has its
// result in t + latency, and a warp whose `exit` issues in cycle t is gone at t + 1.
#include <gtest/gtest.h>

#include <algorithm>

#include "sim/stats/counters.h"
#include "tests/sim/gpu/rig.h"

namespace warpsim::gpu {
namespace {

using stats::Stall;
using std::to_string;

const std::string link = "add.s32 r0, r0, 1";

// The adds issue at 0, 4, ... 36, and exit at 37.
TEST(Timing, DependentChain) {
  const stats::Timing timing = Rig().time(repeated(link, 10));
  EXPECT_EQ(timing.cycles, 1000 + 38);
  EXPECT_EQ(timing.stalls[Stall::selected], 11);
  EXPECT_EQ(timing.stalls[Stall::wait], 9 * 3);
  EXPECT_EQ(body_cycles(Rig({"alu.latency=2"}).time(repeated(link, 10))), 9 * 2 + 2);
}

// Up to four warps fit in each other's waits: only the last add and the exit of each come on top. Then the issue slot
// is full, and each further warp costs its 11 instructions.
TEST(Timing, MoreWarpsHideLatency) {
  EXPECT_EQ(body_cycles(Rig().time(repeated(link, 10), 2 * 32)), 36 + 2 * 2);
  EXPECT_EQ(body_cycles(Rig().time(repeated(link, 10), 4 * 32)), 36 + 4 * 2);
  EXPECT_EQ(body_cycles(Rig().time(repeated(link, 10), 8 * 32)), 8 * 11);
}

// Two free instructions and the add that they come with issue at 0 as one. The load issues at 4, its user at 14.
TEST(Timing, FreeInstructionsIssueWithTheNext) {
  const stats::Timing timing = Rig().time(R"(mov.b32 r3, 0 {issues=0}
                                             mov.b32 r5, 0 {issues=0}
                                             add.s32 r0, r3, 0x400
                                             ld.shared.b32 r1, [r0]
                                             add.s32 r2, r1, 1)");
  EXPECT_EQ(body_cycles(timing), 14 + 2);
  EXPECT_EQ(timing.stalls[Stall::selected], 4);
  EXPECT_EQ(timing.counts[stats::shared_requests], 1);
}

// It stands for a chain of three, which issue at 0, 4 and 8. Its user issues at 12.
TEST(Timing, OneInstructionCanCostSeveral) {
  const stats::Timing timing = Rig().time("add.s32 r0, r3, 1 {issues=3 depth=3}\n add.s32 r2, r0, 1");
  EXPECT_EQ(body_cycles(timing), 12 + 2);
  EXPECT_EQ(timing.stalls[Stall::selected], 5);
}

// The comparison's result is there at 4 + 70,000, which is more than 16 bits hold. Its user issues then.
TEST(Timing, PredicateLatency) {
  EXPECT_EQ(body_cycles(Rig({"sm.predicate_latency=70000"}).time("setp.eq.u32 p0, r0, 0\n @p0 mov.b32 r1, 1")),
            70004 + 2);
}

// A unit that takes an instruction every 4 cycles: issues at 0, 4, 8 and 12, and exit at 13.
TEST(Timing, NarrowUnitThrottles) {
  const stats::Timing timing = Rig().time("popc.b32 r1, r0\n popc.b32 r2, r0\n popc.b32 r3, r0\n popc.b32 r4, r0");
  EXPECT_EQ(body_cycles(timing), 14);
  EXPECT_EQ(timing.stalls[Stall::mio_throttle], 3 * 3);
}

// s2r at 0, shl at 4, ld at 8. Its last pass is at 8 + ways - 1, the add 10 later, then exit.
TEST(Timing, SharedBankConflicts) {
  for (unsigned shift = 0; shift <= 5; ++shift) {
    const uint64_t ways = 1U << shift;
    const stats::Timing timing = Rig().time("s2r r0, tid_x\n shl.b32 r1, r0, " + to_string(2 + shift) +
                                            "\n ld.shared.b32 r2, [r1 + 0x400]\n add.s32 r3, r2, 1");
    EXPECT_EQ(body_cycles(timing), 8 + ways - 1 + 10 + 2) << ways << " ways";
    EXPECT_EQ(timing.counts[stats::shared_bank_conflicts], ways - 1);
  }
}

std::string load_with_stride(int bytes) {
  return "s2r r0, tid_x\n mad.wide.u32 r2:3, r0, " + to_string(bytes) +
         ", in\n ld.global.b32 r4, [r2:3]\n add.s32 r5, r4, 1";
}

// The load issues at 8. From L2 its one line is back at 108; 32 lines go a cycle apart. From DRAM it also waits for
// its row to be closed and opened, and then for the read.
TEST(Timing, StridedAgainstCoalescedLoads) {
  const stats::Timing coalesced = Rig().time_warm(load_with_stride(4));
  EXPECT_EQ(body_cycles(coalesced), 108 + 2);
  EXPECT_EQ(coalesced.counts[stats::global_load_sectors], 4);
  EXPECT_EQ(stats::coalescing_efficiency_pct.of(coalesced.counts), 100);

  const stats::Timing strided = Rig().time_warm(load_with_stride(128));
  EXPECT_EQ(body_cycles(strided), 108 + 31 + 2);
  EXPECT_EQ(strided.counts[stats::global_load_sectors], 32);
  EXPECT_EQ(stats::coalescing_efficiency_pct.of(strided.counts), 12.5);

  const stats::Timing cold = Rig().time(load_with_stride(4));
  EXPECT_EQ(body_cycles(cold), 108 + 20 + 20 + 200 + 2);
  EXPECT_EQ(cold.counts[stats::dram_read_bytes], 128);
}

// After the add at 108, a second load of the line at 109 hits, and is there 20 later.
TEST(Timing, L1Hit) {
  const stats::Timing timing = Rig().time_warm(load_with_stride(4) + "\n ld.global.b32 r6, [r2:3]\n add.s32 r7, r6, 1");
  EXPECT_EQ(body_cycles(timing), 129 + 2);
  EXPECT_EQ(stats::l1_hit_pct.of(timing.counts), 50);
}

// With one credit, each of the 32 lines waits for the reply to the one before.
TEST(Timing, CreditsHoldBackMisses) {
  EXPECT_EQ(body_cycles(Rig({"l1.max_reads=1"}).time_warm(load_with_stride(128))), 8 + 32 * 100 + 2);
}

// The copy issues at 0 and asks for a line a cycle. The test of its barrier ends 10 after the last has come.
TEST(Timing, BulkCopyFromGlobalMemory) {
  const auto wait_at = [](const std::string& barrier, int lines, const std::vector<std::string>& changes = {}) {
    return Rig(changes).time_warm("cp_bulk.global 0x480, in, " + to_string(128 * lines) +
                                      ", 0x400\n mbarrier.shared.test.parity p0 <- [" + barrier +
                                      "], 1\n selp.b32 r0, 1, 0, p0",
                                  1);
  };
  EXPECT_EQ(body_cycles(wait_at("0x400", 1)), 100 + 10 + 2);
  EXPECT_EQ(body_cycles(wait_at("0x400", 16)), 15 + 100 + 10 + 2);
  EXPECT_EQ(body_cycles(wait_at("0x400", 16, {"bulk.max_reads=1"})), 16 * 100 + 10 + 2);
  EXPECT_EQ(body_cycles(wait_at("0x400", 16, {"l1.max_reads=1"})), 15 + 100 + 10 + 2);
  EXPECT_EQ(wait_at("0x408", 16).stalls[Stall::long_scoreboard], 0);
}

// Of 32 lines, the last leaves at 31 and is in the crossbar's buffer 16 sooner. The wait, ready at 2, ends 10 later.
// The launch lasts until L2 has answered.
TEST(Timing, BulkCopyToGlobalMemory) {
  const stats::Timing timing = Rig().time_warm("cp_bulk.to.global out, 0x400, 4096\n cp_commit\n cp_wait 0", 1);
  EXPECT_EQ(timing.stalls[Stall::long_scoreboard], 31 - 16 + 10 - 2);
  EXPECT_EQ(body_cycles(timing), 31 + 100);
}

// Each thread writes two members of a structure. Alone, each store sends the same 8 sectors.
TEST(Timing, NeighbouringStoresMerge) {
  const std::string stores =
      "s2r r0, tid_x\n mad.wide.u32 r2:3, r0, 8, out\n st.global.b32 [r2:3], r0\n st.global.b32 [r2:3 + 4], r0";
  EXPECT_EQ(stats::l2_sectors.of(Rig().time(stores).counts), 16);
  EXPECT_EQ(stats::l2_sectors.of(Rig({"l1.merge_lines=2", "l1.merge_window=8"}).time(stores).counts), 8);
}

// The scalar datapath asks for its constant in the cycle after it issues, and waits for DRAM.
TEST(Timing, UniformConstantLoadMisses) {
  const stats::Timing timing =
      Rig().time("ld.const.b32 ur5, [ur4 + table]\n add.s32 r3, r2, ur5", 32, 1, ".const table .size 128");
  EXPECT_EQ(timing.stalls[Stall::imc_miss], 340);
}

// r2 and r4 are both even, so each add takes two cycles to read them.
TEST(Timing, RegisterBankConflict) {
  const stats::Timing apart = Rig().time(repeated("add.s32 r9, r2, r3", 10));
  const stats::Timing together = Rig().time(repeated("add.s32 r9, r2, r4", 10));
  EXPECT_EQ(body_cycles(apart), 10 + 1);
  EXPECT_EQ(body_cycles(together), 10 * 2 + 1);
  EXPECT_EQ(apart.counts[stats::register_bank_conflicts], 0);
  EXPECT_EQ(together.counts[stats::register_bank_conflicts], 10);
  EXPECT_EQ(together.stalls[Stall::dispatch_stall], 10);
}

// The constant cache gives one address a cycle. The first load brings the table in.
TEST(Timing, ConstantBroadcastAgainstScattered) {
  const auto with_stride = [](int bytes) {
    return Rig().time("ld.const.b32 r5, [table]\n s2r r0, tid_x\n mad.u32 r1, r0, " + to_string(bytes) +
                          ", r5\n ld.const.b32 r2, [r1 + table]\n add.s32 r3, r2, 1",
                      32, 1, ".const table .size 128");
  };
  const stats::Timing broadcast = with_stride(0);
  const stats::Timing scattered = with_stride(4);
  EXPECT_EQ(scattered.cycles - broadcast.cycles, 31);
  EXPECT_EQ(broadcast.counts[stats::constant_requests], 1 + 1);
  EXPECT_EQ(scattered.counts[stats::constant_requests], 1 + 32);
}

// Two fetches of 32 texels each. If they are the same texels, the second hits, and is there 40 after its 8 cycles in
// the unit. If not, it goes to L2 and is filtered afterwards, which takes the 20 that a texture hit has over L1's.
// Two quads want each sector, so the second of them always hits.
TEST(Timing, TextureLocality) {
  const auto with_second_at = [](int texel) {
    Rig rig;
    const uint32_t handle = rig.device.environment().textures.create({.address = rig.in, .size = {1024}});
    const std::string fetch = "tex.1d.f32.s32 r2, rz, rz, rz, r8, r0\n";
    return rig.time_warm("mov.b32 r8, " + to_string(handle) + "\n s2r r0, tid_x\n" + fetch + "add3.u32 r0, r0, " +
                         to_string(texel) + ", r2\n" + fetch + "add.s32 r3, r2, 1");
  };
  const stats::Timing near = with_second_at(0);
  const stats::Timing far = with_second_at(512);
  EXPECT_EQ(stats::texture_hit_pct.of(near.counts), 75);
  EXPECT_EQ(stats::texture_hit_pct.of(far.counts), 50);
  EXPECT_EQ(far.cycles - near.cycles, (100 + 20) - (7 + 40));
}

// Two warps each read the clock three times in a row.
TEST(Timing, SchedulersIssueOrders) {
  const auto order = [](const std::string& scheduler) {
    Rig rig({"sm.scheduler=" + scheduler});
    rig.time(R"(s2r r4, clock
                s2r r5, clock
                s2r r6, clock
                s2r r0, warpid
                mad.wide.u32 r2:3, r0, 12, out
                st.global.b32 [r2:3], r4
                st.global.b32 [r2:3 + 4], r5
                st.global.b32 [r2:3 + 8], r6)",
             64);
    std::vector<uint32_t> clocks = rig.output(6);
    const uint32_t first = std::ranges::min(clocks);
    for (uint32_t& clock : clocks) clock -= first;
    return clocks;
  };
  // A greedy scheduler stays with the first warp until it waits for warpid, after four issues.
  EXPECT_EQ(order("gto"), (std::vector<uint32_t>{0, 1, 2, 4, 5, 6}));
  EXPECT_EQ(order("lrr"), (std::vector<uint32_t>{0, 2, 4, 1, 3, 5}));
}

// Each side is five independent moves. All lanes one way: s2r 0, setp 4, bssy 5, bra 8 (not taken), moves 9 to 13,
// bra 14 (taken: 4 more), bsync 19, exit 20. Split, the warp also runs the other side's five moves and a second bsync,
// and the split and the change of path cost 4 each.
TEST(Timing, DivergentBranch) {
  const auto with_lanes_below = [](int bound) {
    const std::string side = repeated("mov.b32 r1, 1", 5);
    return Rig().time("s2r r0, tid_x\n setp.ge.u32 p0, r0, " + to_string(bound) + "\n bssy b0, join\n @p0 bra other\n" +
                      side + "bra join\n other:\n" + side + "join: bsync b0");
  };
  const stats::Timing together = with_lanes_below(32);
  const stats::Timing split = with_lanes_below(16);
  EXPECT_EQ(body_cycles(together), 21);
  EXPECT_EQ(together.counts[stats::divergent_branches], 0);
  EXPECT_EQ(body_cycles(split), 21 + 6 + 2 * 4);
  EXPECT_EQ(split.counts[stats::divergent_branches], 1);
}

// The 33rd thread gets a warp to itself, which takes as many issues as a full one.
TEST(Timing, BlockOf33Threads) {
  Rig rig;
  const stats::LaunchRecord record = rig.run(rig.request(repeated(link, 10), 33));
  EXPECT_EQ(record.warp_instructions, 2 * 11);
  EXPECT_EQ(record.thread_instructions, 33 * 11);
  EXPECT_EQ(body_cycles(record.timing.value()), 36 + 2 * 2);
}

// Warp 0 arrives at 0 and warp 1 at 1. Both leave at 11, and exit at 11 and 12.
TEST(Timing, Barrier) {
  const stats::Timing timing = Rig().time("bar.sync 0", 64);
  EXPECT_EQ(body_cycles(timing), 13);
  EXPECT_EQ(timing.stalls[Stall::barrier], 10 + 9);
}

// With room for one block on each of the two SMs, the third starts 100 after the first has ended.
TEST(Timing, BlocksWaitForRoom) {
  EXPECT_EQ(body_cycles(Rig({"sm.max_blocks=1"}).time(repeated(link, 10), 32, 3)), 38 + 100 + 38);
}

}  // namespace
}  // namespace warpsim::gpu
