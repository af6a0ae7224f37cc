// Lowered code computes what its PTX says. Single instructions are left to the conformance suite.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/isa/ptx/run.h"

namespace warpsim::isa::ptx {
namespace {

uint32_t fibonacci(uint32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

TEST(Flow, VariablesThatSwapInALoopKeepApart) {
  expect_results("", R"(mov.u32 %r1, 1; mov.u32 %r2, 2; mov.u32 %r3, 0;
    L: mov.u32 %r4, %r1; mov.u32 %r1, %r2; mov.u32 %r2, %r4; mov.u32 %r5, %r3;
       add.u32 %r3, %r3, 1; setp.le.u32 %p1, %r3, %t; @%p1 bra L;
    mad.lo.u32 %v, %r5, 10, %r1;)",
                 [](uint32_t t) { return 10 * t + (t % 2 == 0 ? 2 : 1); });
}

TEST(Flow, UnrolledLoopsRunEveryRoundOnce) {
  struct Counting {
    const char* relation;
    int32_t start;
    int32_t step;
    int32_t margin;  // From the counter's value in the last round to the bound.
  };
  for (const Counting& each : std::vector<Counting>{{"lt.s32", -5, 1, 0},
                                                    {"ne.s32", INT32_MAX - 20, 3, 0},
                                                    {"le.u32", 0, 2, -1},
                                                    {"gt.s32", 7, -1, 0},
                                                    {"ge.u32", -1, -4, 1},
                                                    {"lt.s32", INT32_MIN, 1, 0}}) {
    const auto loop = [&](const char* rounds) {
      return fmt::format(
          "mov.u32 %r1, {0}; mad.lo.s32 %r2, {4}, {1}, {0} + {1} + {2};"
          "L: add.u32 %v, %v, 1; add.s32 %r1, %r1, {1}; setp.{3} %p1, %r1, %r2; @%p1 bra L;",
          each.start, each.step, each.margin, each.relation, rounds);
    };
    SCOPED_TRACE(each.relation);
    expect_results("", loop("%t"), [](uint32_t t) { return t + 1; });
    expect_results("", loop("9"), [](uint32_t) { return 10; });
    expect_results("", loop("1000"), [](uint32_t) { return 1001; });
  }
}

TEST(Flow, ALoopMayHaveTwoWaysIn) {
  expect_results("", R"(and.b32 %r1, %t, 1; setp.eq.u32 %p1, %r1, 1; @%p1 bra B;
    A: add.u32 %v, %v, 100; B: add.u32 %v, %v, 1; add.u32 %r1, %r1, 2; setp.lt.u32 %p2, %r1, %t; @%p2 bra A;)",
                 [](uint32_t t) { return std::max(t / 2, 1U) * 101 - t % 2 * 100; });
}

TEST(Flow, EmptyBlocksMayFormChainsAndCycles) {
  expect_results("", "setp.gt.u32 %p1, %t, 99; @%p1 bra X; bra A; X: Y: bra Z; Z: bra X; A: B: C: mov.u32 %v, %t;",
                 [](uint32_t t) { return t; });
}

TEST(Flow, AJumpTableReachesEachTarget) {
  expect_results("", R"(T: .branchtargets A, B, A, END; and.b32 %r1, %t, 3; brx.idx %r1, T;
    A: add.u32 %v, %t, 10; B: add.u32 %v, %v, 1;)",
                 [](uint32_t t) { return std::array{t + 11, 1U, t + 11, 0U}[t % 4]; });
}

TEST(Flow, LanesMeetAgainThoughSomeBreakOut) {
  // In each round the lanes that are left part and meet, and one of them leaves.
  std::string work;
  for (int index = 0; index < 12; ++index) work += "mad.lo.u32 %r5, %r5, 3, %t;";
  expect_results(
      "",
      R"(mov.u32 %r1, 0; mov.u32 %r5, 0; mov.u32 %r9, %laneid;
    L: and.b32 %r2, %t, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bra J;
       setp.eq.u32 %p2, %r9, %r1; @%p2 bra END;)" +
          work + R"(st.global.u32 [%out], %r5;
    J: activemask.b32 %r3; popc.b32 %v, %r3; add.u32 %r1, %r1, 1; setp.lt.u32 %p3, %r1, %n; @%p3 bra L;)",
      [](uint32_t t) { return t % 2 == 1 && t % 32 < 6 ? 32 - t % 32 / 2 : 29; }, 6);
}

TEST(Flow, AGuardedResultMayReplaceALaterValue) {
  expect_results("", R"(setp.lt.u32 %p1, %t, 2; @%p1 add.u32 %r1, %t, 7;
    shfl.sync.bfly.b32 %v, %t, 1, 31, -1; @%p1 mov.u32 %v, %r1;)",
                 [](uint32_t t) { return t < 2 ? t + 7 : t ^ 1; });
}

TEST(Flow, AConstantIsNotLoadedBeforeTheTestThatGuardsIt) {
  expect_results(
      ".const .u32 table[2] = {3, 4};", R"(mov.u32 %r1, 0; mov.u32 %r2, table; mad.lo.u32 %r2, %t, 4, %r2;
    L: setp.ge.u32 %p1, %t, 2; @%p1 bra END; ld.const.u32 %r3, [%r2];
       add.u32 %v, %v, %r3; add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, %n; @%p1 bra L;)",
      [](uint32_t t) { return t < 2 ? 5 * (t + 3) : 0; }, 5);
}

TEST(Folding, AFieldInsertedInAConstantKeepsBothWords) {
  expect_results("", "bfi.b64 %d1, 5, 7, 32, 32; mov.b64 {%r1, %r2}, %d1; mad.lo.u32 %v, %r2, 10, %r1;",
                 [](uint32_t) { return 57; });
}

TEST(Warps, ASpinLockWithinAWarpMakesProgress) {
  expect_results(".global .u32 lock; .global .u32 total;", R"(
    L: atom.global.cas.b32 %r1, [lock], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra L;
    ld.volatile.global.u32 %r2, [total]; add.u32 %r2, %r2, 1; st.volatile.global.u32 [total], %r2;
    atom.global.exch.b32 %r1, [lock], 0; bar.sync 0; ld.volatile.global.u32 %v, [total];)",
                 [](uint32_t) { return threads; });
}

TEST(Warps, LanesOnDifferentPathsShareAShuffleAndAVote) {
  const auto arm = [](const char* value, const char* result) {
    return fmt::format(
        "add.u32 {0}, %t, {1}; shfl.sync.bfly.b32 %v, {0}, 1, 31, -1; vote.sync.any.pred %p2, !%p1, -1;"
        "@%p2 add.u32 %v, %v, 1000; bra END;",
        result, value);
  };
  expect_results(
      "",
      "and.b32 %r1, %t, 1; setp.eq.u32 %p1, %r1, 0; @%p1 bra EVEN;" + arm("100", "%r2") + "EVEN:" + arm("200", "%r3"),
      [](uint32_t t) { return (t ^ 1) + (t % 2 == 0 ? 1100 : 1200); });
}

TEST(Warps, LanesOnDifferentPathsShareAMatch) {
  const std::string arm = "cvt.u64.u32 %d1, %r2; match.any.sync.b64 %v, %d1, -1; bra END;";
  expect_results(
      "", "and.b32 %r1, %t, 1; shr.u32 %r2, %t, 2; setp.eq.u32 %p1, %r1, 0; @%p1 bra EVEN;" + arm + "EVEN:" + arm,
      [](uint32_t t) { return 0xfU << (t & 28); });
}

TEST(Warps, AnAggregatedAtomicGivesEachLaneItsOwnTicket) {
  expect_results(".shared .u32 next[64];", R"(st.shared.u32 [next], 0; bar.sync 0;
    and.b32 %r1, %t, 33; setp.ne.u32 %p1, %r1, 1; @%p1 bra END; atom.shared.add.u32 %v, [next], 3;)",
                 [](uint32_t t) { return (t & 33) == 1 ? t / 2 * 3 : 0; });
}

TEST(Warps, ABlockIsAClusterOfOne) {
  expect_results(".shared .u32 word;", R"(setp.eq.u32 %p1, %t, 63; @%p1 st.shared.u32 [word], 40;
    barrier.cluster.arrive; barrier.cluster.wait; mov.u32 %r1, %cluster_ctarank; mapa.shared::cluster.u32 %r2, word, %r1;
    ld.shared::cluster.u32 %v, [%r2]; mov.u32 %r3, %cluster_nctarank; add.u32 %v, %v, %r3;)",
                 [](uint32_t) { return 41; });
}

TEST(Registers, WhatDoesNotFitIsSpilled) {
  std::string body;
  for (int index = 0; index < 60; ++index) body += fmt::format("shfl.sync.bfly.b32 %r{0}, %t, {0}, 31, -1;", index);
  for (int index = 0; index < 30; ++index) body += fmt::format("setp.lt.u32 %p{0}, %r{0}, {0};", index);
  body += "L: .pragma \"nounroll\";";
  for (int index = 0; index < 60; ++index) body += fmt::format("@%p{} mad.lo.u32 %v, %v, 3, %r{};", index % 30, index);
  body += "add.s32 %n, %n, -1; setp.gt.s32 %p39, %n, 0; @%p39 bra L;";
  const auto expected = [](uint32_t t) {
    uint32_t v = 0;
    for (uint32_t index = 0; index < 120; ++index)
      v = (t ^ index % 30) < index % 30 ? v * 3 + (t ^ index % 60 % 32) : v;
    return v;
  };
  expect_results({{kernel_around(body), "test.ptx"}}, expected, 2, {.max_registers = 24});
  const Kernel kernel = lower_text(kernel_around(body), {.max_registers = 24});
  EXPECT_EQ(kernel.registers, 24);
  EXPECT_GE(kernel.spill_bytes, 4 * (60 - 24));
  EXPECT_EQ(lower_text(kernel_around(body)).spill_bytes, 0);
}

TEST(Calls, RecursionKeepsValuesAndBarriers) {
  expect_results(R"(.func (.reg .b32 y) fib(.reg .b32 x) { .reg .pred p; .reg .b32 a, b;
      mov.b32 y, x; setp.lt.u32 p, x, 2; @p ret;
      sub.u32 a, x, 1; call (a), fib, (a); sub.u32 b, x, 2; call (b), fib, (b); add.u32 y, a, b; ret; })",
                 "and.b32 %r1, %t, 7; call (%v), fib, (%r1); add.u32 %v, %v, %t;",
                 [](uint32_t t) { return fibonacci(t % 8) + t; });
}

TEST(Calls, EachLaneFollowsItsOwnPointer) {
  expect_results(R"(.func (.param .b32 y) twice(.param .b32 x) { .reg .b32 a;
      ld.param.u32 a, [x]; add.u32 a, a, a; st.param.u32 [y], a; ret; }
    .func (.param .b32 y) high_byte(.param .b32 x) { .reg .b32 a; .reg .b64 p;
      mov.u64 p, x; ld.local.u8 a, [p+1]; st.param.u32 [y], a; ret; }
    .const .u64 table[2] = {twice, high_byte};)",
                 R"(and.b32 %r1, %t, 1; mov.u64 %d1, table; mad.wide.u32 %d1, %r1, 8, %d1; ld.const.u64 %d2, [%d1];
    { .param .b32 in; .param .b32 result; st.param.b8 [in], 1; st.param.b8 [in+1], %t; st.param.b16 [in+2], 0;
      P: .callprototype (.param .b32 _) _ (.param .b32 _); call (result), %d2, (in), P; ld.param.b32 %v, [result]; }
    activemask.b32 %r2; popc.b32 %r2, %r2; add.u32 %v, %v, %r2;)",
                 [](uint32_t t) { return (t % 2 == 0 ? 2 * (256 * t + 1) : t) + 32; });
}

TEST(Calls, ACalleesFrameIsBelowWhatAllocaGave) {
  expect_results(
      ".func scribble() { .local .b32 a[16]; st.volatile.local.v4.u32 [a+48], {9, 9, 9, 9}; ret; }",
      R"(cvt.u64.u32 %d1, %n; alloca.u64 %d2, %d1; st.local.u32 [%d2], %t; st.local.u32 [%d2+28], 5;
    call scribble; ld.local.u32 %r1, [%d2]; ld.local.u32 %r2, [%d2+28]; add.u32 %v, %r1, %r2;)",
      [](uint32_t t) { return t + 5; }, 32);
}

TEST(Calls, ALocalVariableMayBeAlignedBeyondTheStack) {
  expect_results("", R"(.local .align 4 .b8 a[4]; .local .align 128 .b8 b[128]; .local .align 4 .b8 c[4];
    st.local.u32 [a], 1; st.local.u32 [b], 0; st.local.u32 [c], 20; st.local.u32 [b+124], 0; mov.u32 %r1, b; and.b32 %v, %r1, 127;
    ld.local.u32 %r2, [a]; ld.local.u32 %r3, [c]; add.u32 %v, %v, %r2; add.u32 %v, %v, %r3;)",
                 [](uint32_t) { return 21; });
}

TEST(Linking, VisibleNamesAreSharedAndTheRestArePrivate) {
  const std::string first = kernel_around(
      "call (%v), f; ld.global.u32 %r1, [own]; ld.global.u32 %r2, [both];"
      "add.u32 %v, %v, %r1; add.u32 %v, %v, %r2;",
      ".extern .func (.reg .b32 y) f(); .global .u32 own = 1; .extern .global .u32 both;");
  const std::string second = header +
                             ".global .u32 own = 20; .visible .global .u32 both = 300;"
                             ".visible .func (.reg .b32 y) f() { ld.global.u32 y, [own]; ret; }";
  expect_results({{first, "a.ptx"}, {second, "b.ptx"}}, [](uint32_t) { return 321; });
}

TEST(Copies, ABulkCopyCompletesItsBarrier) {
  expect_results(
      ".shared .align 16 .b32 tile[64]; .shared .b64 ready;", R"(
    st.global.u32 [%out], %t; setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [ready], 1; bar.sync 0;
    @%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%out], %n, [ready];
    @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [ready], %n;
    L: mbarrier.try_wait.parity.shared.b64 %p2, [ready], 0; @!%p2 bra L;
    mov.u32 %r1, tile + 252; mad.lo.s32 %r1, %t, -4, %r1; ld.shared.u32 %v, [%r1];)",
      [](uint32_t t) { return threads - 1 - t; }, 4 * threads);
}

}  // namespace
}  // namespace warpsim::isa::ptx
