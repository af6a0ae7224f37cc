// Paths, convergence, barriers, and progress.
#include "tests/sim/exec/bench.h"

namespace warpsim::exec::test {
namespace {

// As the classic stack does.
struct NeverYields final : DivergencePolicy {
  [[nodiscard]] bool yields() const override { return false; }
};

using Divergence = BothModes;
INSTANTIATE_TEST_SUITE_P(Modes, Divergence, both_modes());

Words same(uint32_t value, uint32_t count = 32) { return Words(count, value); }

TEST_P(Divergence, PathsRunApartAndRejoinUnderEitherPolicy) {
  for (const bool stack : {false, true}) {
    if (stack) environment.divergence = std::make_unique<NeverYields>();
    const Words masks = run(R"(
      setp.lt.u32 p0, r0, 5
      bssy b0, joined
      @p0 bra few
      vote r4, pt
      bra join
      few: vote r4, pt
      join: bsync b0
      joined: vote r5, pt
      xor.b32 r4, r4, r5)");
    EXPECT_EQ(masks, words_of(32, [](uint32_t i) { return i < 5 ? ~0x1fU : 0x1fU; }));
  }
}

// As measured on an H100: the side with fewer lanes, or else the one that does not jump.
TEST_P(Divergence, TheSmallerSideGoesFirst) {
  for (const auto& [jumping, first] : {std::pair{3U, 0U}, {16U, 16U}, {29U, 29U}}) {
    const Words tickets = run("setp.lt.u32 p0, r0, " + std::to_string(jumping) + R"(
      @p0 bra other
      atom.global.add.u32 r4, [r2:3], 1
      bra end
      other: atom.global.add.u32 r4, [r2:3], 1)",
                              {}, upload({0}));
    EXPECT_EQ(tickets[first], 0U) << jumping;
  }
}

TEST_P(Divergence, APartialWarpStaysMasked) {
  EXPECT_EQ(run("bar.sync 0\n warpsync -1\n vote r4, pt", {{35}}),
            words_of(35, [](uint32_t i) { return i < 32 ? ~0U : 7; }));
}

TEST_P(Divergence, LanesThatBreakOrExitAreNotWaitedFor) {
  const Words masks = run(R"(
    setp.lt.u32 p0, r0, 4
    setp.ge.u32 p1, r0, 28
    setp.lt.u32 p2, r0, 24
    bssy b0, end
    bssy b1, end
    @p2 bra low
    @p1 exit
    bra inner
    low: break b1, p0
    @p0 bra outer
    inner: bsync b1
    vote r4, pt
    outer: bsync b0
    vote r5, pt
    xor.b32 r4, r4, r5)");
  EXPECT_EQ(masks, words_of(32, [](uint32_t i) { return i < 4 ? 0x0fffffffU : i < 28 ? 0xfU : 0; }));
}

// Lane i recurses i % 4 deep, and adds up the lanes that it finds with it on the way back: 8, 16, 24 and 32.
TEST_P(Divergence, ACalleeMayReuseABarrierThatItSaves) {
  const Words sums = run(R"(
    .recursive
    and.b32 r5, r0, 3
    call r20 <- descend
    bra end
    descend: add.s32 r1, r1, -8
    mov.b32 r21, b0
    st.local.b64 [r1], r20:21
    bssy b0, end
    setp.eq.u32 p0, r5, 0
    @p0 bra back
    add.s32 r5, r5, -1
    call r20 <- descend
    back: bsync b0
    vote r6, pt
    popc.b32 r6, r6
    add.u32 r4, r4, r6
    ld.local.b64 r20:21, [r1]
    mov.b32 b0, r21
    add.s32 r1, r1, 8
    ret r20)");
  EXPECT_EQ(sums, words_of(32, [](uint32_t i) { return std::array{32U, 56U, 72U, 80U}[i % 4]; }));
}

TEST_P(Divergence, LanesCallDifferentFunctions) {
  const Words results = run(R"(
    .function 0x1000, even
    .function 0x1001, odd
    lop3.b32 r5, r0, 1, 0x1000, 0xea
    call r20:21 <- r5
    bra end
    even: mov.b32 r4, 10
    ret r20:21
    odd: mov.b32 r4, 11
    ret r20:21)");
  EXPECT_EQ(results, words_of(32, [](uint32_t i) { return 10 + i % 2; }));
}

// The shape that ptxas gives `while (atomicCAS(lock, 0, 1));`: the winner waits at a bsync for the losers.
constexpr const char* spin_lock = R"(
  bssy b0, end
  spin: yield
  atom.global.cas.b32 r5, [r2:3], 0, 1
  setp.ne.u32 p0, r5, 0
  @p0 bra spin
  bsync b0
  ld.global.volatile.b32 r4, [r2:3 + 4]
  add.u32 r4, r4, 1
  st.global.volatile.b32 [r2:3 + 4], r4
  fence.sc.gpu
  atom.global.exch.b32 rz, [r2:3], 0)";

TEST_P(Divergence, ASpinLockServesEveryThread) {
  Words tickets = run(spin_lock, {{64}, {2}}, upload({0, 0}));
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, words_of(128, [](uint32_t i) { return i + 1; }));
}

TEST_P(Divergence, ASpinLockHangsOnTheStack) {
  environment.divergence = std::make_unique<NeverYields>();
  instruction_limit = 10'000;
  EXPECT_EQ(fault_of(spin_lock, {}, upload({0, 0})).value().kind, Fault::Kind::limit);
}

TEST_P(Divergence, EachLaneWaitsForTheNext) {
  const Words chain = run(R"(
    shl.b32 r6, r0, 2
    st.shared.b32 [r6 + 0x400], 0
    st.shared.b32 [0x480], 1
    bssy b0, end
    wait: yield
    ld.shared.volatile.b32 r4, [r6 + 0x404]
    setp.eq.u32 p0, r4, 0
    @p0 bra wait
    bsync b0
    add.u32 r4, r4, 1
    st.shared.volatile.b32 [r6 + 0x400], r4)");
  EXPECT_EQ(chain, words_of(32, [](uint32_t i) { return 33 - i; }));
}

TEST_P(Divergence, WarpsyncsInDifferentPlacesMeet) {
  const Words read = run(R"(
    shl.b32 r6, r0, 2
    xor.b32 r7, r6, 64
    setp.lt.u32 p0, r0, 16
    @p0 bra low
    st.shared.b32 [r6 + 0x400], r0
    warpsync -1
    ld.shared.b32 r4, [r7 + 0x400]
    bra end
    low: st.shared.b32 [r6 + 0x400], r0
    warpsync -1
    ld.shared.b32 r4, [r7 + 0x400])");
  EXPECT_EQ(read, words_of(32, [](uint32_t i) { return i ^ 16U; }));
}

TEST_P(Divergence, ACollectiveRunsOnceForBothPaths) {
  const Words read = run(R"(
    setp.lt.u32 p0, r0, 16
    @p0 bra low
    bra.div slow, -1
    trap
    slow: warpsync.all -1
    shfl.bfly.b32 r4, r0, 16, 31
    warpsync.complete
    add.u32 r4, r4, 100
    bra end
    low: warpsync.all -1
    vote r4, pt
    warpsync.complete)");
  // Whichever body ran, it had all 32 lanes, and each path then went its own way.
  const Words shuffled = words_of(32, [](uint32_t i) { return i < 16 ? i + 16 : i + 84; });
  const Words voted = words_of(32, [](uint32_t i) { return i < 16 ? ~0U : 99; });
  EXPECT_TRUE(read == shuffled || read == voted);
}

TEST_P(Divergence, OnlyAnExclusiveWarpsyncSplitsTiles) {
  const std::string masks = "and.b32 r5, r0, 24\n shl.b32 r5, 0xff, r5\n";
  EXPECT_EQ(run(masks + "warpsync r5\n vote r4, pt"), same(~0U));
  EXPECT_EQ(run(masks + "warpsync.uni r5\n vote r4, pt"), words_of(32, [](uint32_t i) { return 0xffU << (i & 24U); }));
}

TEST_P(Divergence, LanesReachABlockBarrierSeparately) {
  const Words counts = run(R"(
    and.b32 r5, r0, 3
    setp.eq.u32 p0, r5, 0
    setp.eq.u32 p1, r5, 1
    @p1 exit
    @p0 bra other
    bar.red.popc r4 <- 0, 0, pt
    bra end
    other: bar.red.popc r4 <- 0, 0, p1)",
                           {{96}});
  EXPECT_EQ(counts, words_of(96, [](uint32_t i) { return i % 4 == 1 ? 0 : 48; }));
}

TEST_P(Divergence, BarriersCombinePredicates) {
  const Words verdicts = run(R"(
    setp.ne.u32 p0, r0, 39
    bar.red.and p1 <- 0, 0, p0
    bar.red.or p2 <- 0, 0, !p0
    bar.red.and p3 <- 0, 0, pt
    @p1 add.u32 r4, r4, 1
    @p2 add.u32 r4, r4, 2
    @p3 add.u32 r4, r4, 4)",
                             {{40}});
  EXPECT_EQ(verdicts, same(6, 40));
}

TEST_P(Divergence, AnExitOpensABarrier) {
  EXPECT_EQ(run("setp.ge.u32 p0, r0, 32\n @p0 bra late\n bar.sync 0\n mov.b32 r4, 7\n bra end\n late: nop\n nop\n "
                "mov.b32 r4, 7",
                {{64}}),
            same(7, 64));
}

// Warp 0 consumes what warp 2 produces, while warp 1 takes no part.
TEST_P(Divergence, NamedBarriersCountThreads) {
  const Words read = run(R"(
    shl.b32 r6, r0, 2
    setp.lt.u32 p0, r0, 32
    setp.ge.u32 p1, r0, 64
    @p1 st.shared.b32 [r6 + 0x400], r0
    @p1 bar.arrive 5, 64
    @p0 bar.sync 5, 64
    @p0 ld.shared.b32 r4, [r6 + 0x500]
    bar.sync 0)",
                         {{96}});
  EXPECT_EQ(read, words_of(96, [](uint32_t i) { return i < 32 ? i + 64 : 0; }));
}

// As cooperative groups do it, in the workspace that envreg1 and envreg2 point to. The last block is waited for.
TEST_P(Divergence, BlocksWaitForOneAnother) {
  for (const std::string pause : {"yield", "nanosleep 20", "nop"}) {
    instruction_limit = 50'000'000;
    const Words seen = run(R"(
      mov.b32 r8, c[0][0x48]
      mov.b32 r9, c[0][0x44]
      atom.add.u32 rz, [r8:9 + 4], 1
      wait: ld.acquire.gpu.b32 r4, [r8:9 + 4]
      )" + pause + R"(
      setp.lt.u32 p0, r4, 160
      @p0 bra wait)",
                           {{32}, {5}, true});
    EXPECT_EQ(seen, same(160, 160)) << pause;
  }
}

TEST_P(Divergence, ThreadsAndBlocksAreNumberedWithXFastest) {
  const Address out = upload(Words(30 * 12));
  launch(R"(.kernel number(u64 out)
    s2r r0, ctaid_z
    s2r r1, ctaid_y
    mad.lo.u32 r0, r0, nctaid_y, r1
    s2r r1, ctaid_x
    mad.lo.u32 r0, r0, nctaid_x, r1
    s2r r1, tid_z
    mad.lo.u32 r0, r0, ntid_z, r1
    s2r r1, tid_y
    mad.lo.u32 r0, r0, ntid_y, r1
    s2r r1, tid_x
    mad.lo.u32 r0, r0, ntid_x, r1
    mad.wide.u32 r2:3, r0, 4, out
    s2r r4, lanemask_le
    st.global.b32 [r2:3], r4)",
         {{5, 3, 2}, {2, 3, 2}}, {out});
  EXPECT_EQ(download(out), words_of(360, [](uint32_t i) { return (2U << i % 30) - 1; }));
}

TEST_P(Divergence, TheClockAdvancesByACycleAnInstruction) {
  EXPECT_EQ(run("s2r r6:7, clock\n nop\n nop\n s2r r4, clock\n add.s32 r4, r4, -r6"), same(3));
}

}  // namespace
}  // namespace warpsim::exec::test
