// What holds for any kernel: the books balance, runs repeat, streams keep their order, and bad launches are refused.
#include <gtest/gtest.h>

#include "sim/gpu/occupancy.h"
#include "sim/stats/counters.h"
#include "tests/sim/gpu/rig.h"

namespace warpsim::gpu {
namespace {

// A bit of everything, with results that depend on the order of the SMs: each thread takes tickets from one counter,
// and passes values through shared, local and global memory.
const std::string busy = R"(
        s2r r0, tid_x
        s2r r2, ctaid_x
        mad.u32 r2, r2, ntid_x, r0
        mad.wide.u32 r4:5, r2, 4, out
        mov.b64 r6:7, in
        shl.b32 r3, r0, 3
        mov.b32 r8, 3
  loop: atom.global.add.u32 r9, [r6:7], 1
        st.shared.b32 [r3 + 0x400], r9
        bar.sync 0
        and.b32 r10, r9, 0xfff
        mad.wide.u32 r12:13, r10, 132, in
        ld.global.b32 r11, [r12:13 + 4]
        st.global.b32 [r12:13 + 4], r2
        fence.gpu
        setp.lt.u32 p1, r10, 100
        bssy b0, join
        @p1 bra join
        popc.b32 r11, r11
  join: bsync b0
        ld.shared.b32 r14, [r3 + 0x400]
        add3.u32 r15, r15, r11, r14
        add.s32 r8, r8, -1
        setp.ne.u32 p0, r8, 0
        @p0 bra loop
        st.global.b32 [r4:5], r15)";

struct Outcome {
  std::vector<uint32_t> output;
  stats::Timing timing;
};

Outcome run_busy(const Options& options, const std::string& gpu = "h100",
                 const std::vector<std::string>& changes = {}) {
  Rig rig(changes, options, gpu);
  const stats::Timing timing = rig.time(busy, 96, 150);
  return {rig.output(size_t{96} * 150), timing};
}

TEST(Books, EveryWarpCycleHasOneReason) {
  for (const char* gpu : {"tiny", "h100"}) {
    for (const char* scheduler : {"gto", "gty", "gtb", "lrr"}) {
      Rig rig({std::string("sm.scheduler=") + scheduler}, {}, gpu);
      const stats::LaunchRecord record = rig.run(rig.request(busy, 96, 40));
      const stats::Timing& timing = record.timing.value();
      EXPECT_EQ(timing.stalls.total(), timing.warp_cycles) << gpu << " " << scheduler;
      EXPECT_EQ(timing.stalls[stats::Stall::selected], record.warp_instructions);
    }
  }
}

TEST(Windows, NeitherTheOrderOfSmsNorHostThreadsChangeAnything) {
  const Outcome expected = run_busy({.threads = 1});
  for (const Options& options :
       {Options{.threads = 1, .shuffle_seed = 1}, Options{.threads = 2}, Options{.threads = 5, .shuffle_seed = 2}}) {
    const Outcome outcome = run_busy(options);
    EXPECT_EQ(outcome.output, expected.output);
    EXPECT_EQ(outcome.timing.cycles, expected.timing.cycles);
    EXPECT_EQ(outcome.timing.stalls, expected.timing.stalls);
    EXPECT_EQ(outcome.timing.counts, expected.timing.counts);
  }
}

TEST(Windows, QueuesOfOneEntryAndOddCountsStillFinish) {
  const Outcome outcome =
      run_busy({}, "tiny",
               {"sm.count=3", "sm.sub_cores=3", "lsu.queue=1", "lsu.short_queue=1", "l1.max_reads=1", "l1.max_writes=1",
                "l2.max_misses=1", "dram.queue=1", "dram.channels=3", "l2.slices=6", "l2.partitions=3", "l2.size=5KiB",
                "l2.ways=3", "l2.hit_latency=1", "fetch.size=128", "fetch.preload=0", "fetch.second_size=128"});
  EXPECT_EQ(outcome.timing.stalls.total(), outcome.timing.warp_cycles);
  EXPECT_EQ(outcome.timing.counts[stats::global_atomic_sectors], 150 * 3 * 3);
}

// 4 * 999 + 2 cycles, in one warp.
const std::string long_chain = repeated("add.s32 r0, r0, 1", 1000);
constexpr uint64_t long_chain_cycles = 1000 + 3998;

uint64_t end_of(const stats::LaunchRecord& launch) {
  return launch.timing.value().start_cycle + launch.timing.value().cycles;
}

TEST(Streams, LaunchesOverlapOnlyAcrossStreams) {
  const auto finish = [](bool two_streams, const Options& options) {
    Rig rig({}, options);
    const StreamId first = rig.device.create_stream();
    rig.device.launch(first, rig.request(long_chain));
    rig.device.launch(two_streams ? rig.device.create_stream() : first, rig.request(long_chain));
    rig.device.synchronize();
    return end_of(rig.device.launches()[1]);
  };
  EXPECT_EQ(finish(false, {}), 2 * long_chain_cycles);
  EXPECT_EQ(finish(true, {.cold_caches = true}), 2 * long_chain_cycles);
  // The second block is handed out a cycle after the first, to the other SM or to share this one's waits.
  EXPECT_LE(finish(true, {}), long_chain_cycles + 2);
}

TEST(Streams, MarkersAndTheDefaultStreamOrderWork) {
  Rig rig;
  const StreamId first = rig.device.create_stream();
  const StreamId second = rig.device.create_stream();
  rig.device.launch(first, rig.request(long_chain));
  const auto marker = rig.device.mark(first);
  rig.device.wait(second, marker);
  rig.device.launch(second, rig.request(long_chain));
  rig.device.launch(default_stream, rig.request(long_chain));
  EXPECT_FALSE(marker->cycle.has_value());
  rig.device.synchronize(*marker);
  EXPECT_EQ(marker->cycle, long_chain_cycles);
  EXPECT_FALSE(rig.device.idle());
  rig.device.synchronize();
  EXPECT_EQ(end_of(rig.device.launches()[2]), 3 * long_chain_cycles);
}

TEST(Limits, AnEndlessKernelIsStoppedAndStillRecorded) {
  for (const Options& options : {Options{.max_cycles = 5000}, Options{.functional = true, .max_instructions = 5000}}) {
    Rig rig({}, options);
    EXPECT_THROW(rig.run(rig.request("again: bra again")), exec::Fault);
    EXPECT_FALSE(rig.device.launches()[0].finished);
    EXPECT_GT(rig.device.launches()[0].warp_instructions, 0);
    EXPECT_TRUE(rig.device.idle());
  }
}

TEST(Limits, WarpsAtDifferentBarriersAreADeadlock) {
  Rig rig;
  try {
    rig.time("s2r r0, warpid\n bar.sync r0", 64);
    FAIL();
  } catch (const exec::Fault& fault) {
    EXPECT_EQ(fault.kind, exec::Fault::Kind::deadlock);
  }
}

TEST(Limits, ImpossibleLaunchesAreRefused) {
  Rig rig;
  EXPECT_THROW(rig.run(rig.request("", 1025)), BadLaunch);
  EXPECT_THROW(rig.run(rig.request("", 32, 0)), BadLaunch);
  exec::LaunchRequest greedy = rig.request("");
  greedy.dynamic_shared_bytes = 64 * 1024;
  EXPECT_THROW(rig.run(greedy), BadLaunch);
  EXPECT_TRUE(rig.device.launches().empty());
}

// As Nsight Compute reported them on an H100.
TEST(Occupancy, MatchesTheH100) {
  struct Case {
    BlockNeeds needs;
    double percent;
    const char* limiter;
    uint32_t carveout_kib;
  };
  const config::Config h100 = config::Config::load("h100");
  for (const Case& each :
       {Case{{32, 32, 0}, 50, "blocks", 32}, Case{{256, 32, 2048}, 100, "warps", 64},
        Case{{128, 40, 4096}, 75, "registers", 132}, Case{{128, 96, 10240}, 31.25, "registers", 132},
        Case{{384, 80, 36352}, 37.5, "registers", 132}, Case{{256, 127, 8192}, 25, "registers", 64}}) {
    const stats::Occupancy result = occupancy(h100, each.needs);
    EXPECT_EQ(result.theoretical_pct, each.percent);
    EXPECT_EQ(result.limiter, each.limiter);
    EXPECT_EQ(result.shared_carveout_bytes, each.carveout_kib * 1024);
  }
  // 228 KiB hold two blocks of 100 KiB and their reserved 1 KiB.
  EXPECT_EQ(occupancy(h100, {128, 32, 100 * 1024}).blocks_per_sm, 2);
  EXPECT_EQ(occupancy(h100, {128, 32, 100 * 1024}).limiter, "shared_memory");
}

}  // namespace
}  // namespace warpsim::gpu
