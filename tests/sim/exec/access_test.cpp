// Loads, stores and atomics in every space, and what a timed run's log does to them.
#include <fmt/core.h>

#include <cstring>

#include "tests/sim/exec/bench.h"

namespace warpsim::exec::test {
namespace {

using Accesses = BothModes;
INSTANTIATE_TEST_SUITE_P(Modes, Accesses, both_modes());

uint32_t pattern_word(uint32_t i) { return 0x9e37'79b9 * (i + 1); }

// Copies element indices[lane] from global memory, through shared or local memory, and back by a generic store.
void expect_copy(Bench& bench, uint32_t bytes, const Words& indices, uint32_t lanes, const char* space) {
  const Words source = words_of(256, pattern_word);
  const Address to = bench.upload(Words(256));
  bench.launch(fmt::format(R"(.kernel copy(u64 from, u64 to, u64 indices) .shared 1024 .stack 2048
    s2r r0, tid_x
    shr.u32 r1, {2}, r0
    and.b32 r1, r1, 1
    setp.eq.u32 p0, r1, 0
    @p0 exit
    mad.wide.u32 r2:3, r0, 4, indices
    ld.global.b32 r0, [r2:3]
    mul.lo.u32 r0, r0, {0}
    mad.wide.u32 r2:3, r0, 1, from
    ld.global.b{1} r8:{4}, [r2:3]
    add.s32 r1, r0, -64
    st.{3}.b{1} [r1 + 0x440], r8:{4}
    ld.{3}.b{1} r18:{5}, [r0 + 0x400]
    mov.b64 r2:3, to
    st.b{1} [r2:3 + r0], r18:{5})",
                           bytes, 8 * bytes, lanes, space, 8 + (bytes - 1) / 4, 18 + (bytes - 1) / 4),
               {}, {bench.upload(source), to, bench.upload(indices)});
  Words expected(256);
  isa::for_each_bit(lanes, [&](unsigned lane) {
    const size_t at = indices[lane] * bytes;
    std::memcpy(reinterpret_cast<char*>(expected.data()) + at, reinterpret_cast<const char*>(source.data()) + at,
                bytes);
  });
  EXPECT_EQ(bench.download(to), expected)
      << bytes << " bytes through " << space << " at " << testing::PrintToString(indices);
}

TEST_P(Accesses, EverySizeAndPatternMovesTheRightBytes) {
  const std::vector<Words> patterns{
      Words(32, 3),
      words_of(32, [](uint32_t i) { return i + 1; }),
      words_of(32, [](uint32_t i) { return i / 16 * 5; }),
      words_of(32, [](uint32_t i) { return i / 16 * 40 + i % 16; }),
      words_of(32, [](uint32_t i) { return 2 * i; }),
      words_of(32, [](uint32_t i) { return (7 * i + 30) % 64; }),
  };
  on_each_target([&] {
    for (const uint32_t bytes : {1, 2, 4, 8, 16}) {
      for (const Words& indices : patterns) {
        for (const uint32_t lanes : {~0U, 0x7ff0'fe00U}) {
          for (const char* space : {"shared", "local"}) expect_copy(*this, bytes, indices, lanes, space);
        }
      }
    }
  });
}

// Cooperative groups find it through the launch bank. Any other kernel that touches it has a bug.
TEST_P(Accesses, ReservedSharedMemoryStartsAsZerosInEachBlock) {
  EXPECT_EQ(run("mov.b32 r5, c[0][0x6c]\n atom.shared.add.u32 r4, [r5 + 4], 1", {{1}, {3}}), Words(3, 0));
}

TEST_P(Accesses, NarrowLoadsAreExtended) {
  const Address data = upload({0x8081});
  for (const auto& [type, value] :
       {std::pair{"u8", 0x81U}, {"s8", 0xffffff81U}, {"u16", 0x8081U}, {"s16", 0xffff8081U}}) {
    EXPECT_EQ(run(fmt::format("ld.global.{} r4, [r2:3]", type), {}, data), Words(32, value)) << type;
  }
}

// As measured on an H100.
TEST_P(Accesses, TheLowestLaneWinsAStore) {
  EXPECT_EQ(run("and.b32 r5, r0, 4\n st.shared.b32 [r5 + 0x400], r0\n ld.shared.b32 r4, [0x404]"), Words(32, 4));
  EXPECT_EQ(run("add.u32 r5, r0, 9\n st.global.b32 [r2:3], r5\n ld.global.b32 r4, [r2:3]", {}, upload({0})),
            Words(32, 9));
}

TEST_P(Accesses, GenericLanesReachDifferentSpacesAndAllocations) {
  const Address second = upload(Words(32));
  const Words read = run(fmt::format(R"(
    .stack 128
    and.b32 r5, r0, 3
    setp.eq.u32 p1, r5, 1
    setp.eq.u32 p2, r5, 2
    setp.eq.u32 p3, r5, 3
    @p1 cvta.shared r2:3, 0x400
    @p2 cvta.local r2:3, 0
    @p3 mov.b64 r2:3, {}
    mad.wide.u32 r2:3, r0, 4, r2:3
    isspacep.global p0, r2:3
    isspacep.shared p1, r2:3
    st.b32 [r2:3], r0
    ld.b32 r2, [r2:3]
    mov.b32 r4, r2
    @p0 add.u32 r4, r4, 100
    @p1 add.u32 r4, r4, 200)",
                                     second),
                         {}, upload(Words(32)));
  EXPECT_EQ(read, words_of(32, [](uint32_t i) { return i + std::array{100U, 200U, 0U, 100U}[i % 4]; }));
  EXPECT_EQ(download(second)[31], 31U);
}

TEST_P(Accesses, ConstantsAreIndexedOrReachedThroughPointers) {
  const Address out = upload(Words(4));
  launch(R"(.const table .data u32 10, 20, 30, 40
    .kernel lookup(u64 out, u64 extra)
    s2r r0, tid_x
    shl.b32 r0, r0, 2
    ld.const.b32 r4, [r0 + table]
    cvta.const r2:3, r0
    ld.b32 r5, [r2:3]
    cvta.const r2:3, 0x218, c[0][0]
    ld.b32 r6, [r2:3]
    add3.u32 r4, r4, r5, r6
    mad.wide.u32 r2:3, r0, 1, out
    st.global.b32 [r2:3], r4)",
         {{4}}, {out, 1});
  EXPECT_EQ(download(out), (Words{21, 41, 61, 81}));
}

TEST_P(Accesses, LanesMayStraddleFourGibibytes) {
  const Address start = environment.memory.allocate(5ULL << 30U, Allocation::Kind::device).value();
  const Address boundary = round_up(start + 64, 1ULL << 32U);
  EXPECT_EQ(run("mad.wide.u32 r2:3, r0, 4, r2:3\n st.global.b32 [r2:3], r0\n fence.gpu\n ld.global.b32 r4, [r2:3]", {},
                boundary - 64),
            words_of(32, [](uint32_t i) { return i; }));
  EXPECT_EQ(environment.memory.bytes(boundary, 1)[0], std::byte{16});
}

TEST_P(Accesses, AtomicsCombineAsAnH100Does) {
  struct Case {
    std::string form;
    uint64_t old, operand, in_global, in_shared = in_global;
  };
  const std::vector<Case> cases{
      {"add.u32", 0xffffffff, 2, 1},
      {"add.u64", 0xffffffff, 2, 0x100000001},
      {"min.s32", 1, 0xffffffff, 0xffffffff},
      {"min.u32", 1, 0xffffffff, 1},
      {"max.s64", 1, ~0ULL, 1},
      {"max.u64", 1, ~0ULL, ~0ULL},
      {"inc.u32", 5, 5, 0},
      {"inc.u32", 4, 5, 5},
      {"dec.u32", 0, 5, 5},
      {"dec.u32", 5, 5, 4},
      {"and.b32", 6, 3, 2},
      {"or.b64", 6, 3, 7},
      {"xor.b32", 6, 3, 5},
      {"exch.b64", 6, 3, 3},
      {"add.f16x2", 0x3c00'4000, 0x3c00'c000, 0x4000'0000},
      {"add.bf16x2", 0x3f80'4000, 0x3f80'4000, 0x4000'4080},
      {"max.v2.f16", 0x7e00'3c00, 0x4000'c000, 0x4000'3c00},
      // These are an H100's readings.
      {"add.f32", 1, 0x800001, 0x800001, 0x800002},
      {"add.f32", 0x800001, 0x80800000, 0, 1},
      {"add.f32", 0x7f801234, 1, 0x7fffffff},
      {"add.f16", 1, 1, 2},
      {"add.f16", 0x7c00, 0xfc00, 0x7fff},
      {"add.f64", 0x7ff0000000000000, 0xfff0000000000000, 0xfff8000000000000},
      {"add.f64", 1, 0x7ff0000000001234, 0x7ff0000000001234, 0x7ff8000000001234},
      {"add.f64", 0x7ff0000000001234, 0xfff8000000005678, 0xfff8000000005678, 0x7ff8000000001234},
  };
  for (const Case& each : cases) {
    for (const bool shared : {false, true}) {
      const Address data = upload(Words(4));
      const bool wide = each.form.ends_with("64");
      run(fmt::format(R"(mov.b64 r6:7, r2:3
        {} cvta.shared r6:7, 0x400
        mov.b64 r8:9, 0
        st.b64 [r6:7], {:#x}
        atom.{} {}, [r6:7], {:#x}
        ld.b64 r10:11, [r6:7]
        st.global.b128 [r2:3], r8:11)",
                      shared ? "" : "@!pt", each.old, each.form, wide ? "r8:9" : "r8", each.operand),
          {{1}}, data);
      const Words words = download(data);
      EXPECT_EQ(words[0] | uint64_t{words[1]} << 32U, each.old) << each.form;
      EXPECT_EQ(words[2] | uint64_t{words[3]} << 32U, shared ? each.in_shared : each.in_global) << each.form << shared;
    }
  }
}

TEST_P(Accesses, AtomicsTakeLanesInOrder) {
  EXPECT_EQ(run("add.u32 r5, r0, 1\n atom.global.cas.b32 r4, [r2:3], r0, r5", {}, upload({0})),
            words_of(32, [](uint32_t i) { return i; }));
}

// As measured on an H100. Lanes i and i + 8 share a bank, and lane 1 compares with the wrong value.
TEST_P(Accesses, OneLaneOfEachBankTriesToStore) {
  const std::string start = "mad.lo.u32 r5, r0, 16, 0x400\n st.shared.b64 [r5], 0\n st.shared.b64 [0x410], 9\n";
  EXPECT_EQ(run(start + "atom.shared.cas.test.b32 r4, [r5], 0, 7"),
            words_of(32, [](uint32_t i) { return i < 8 && i != 1; }));
  EXPECT_EQ(run(start + "atom.shared.cas.test.b64 r4, [r5], 0, 7"),
            words_of(32, [](uint32_t i) { return i % 16 < 8 && i != 1; }));
}

TEST_P(Accesses, WideAtomicsWorkOnAllTheirWords) {
  const Address data = upload({0x3f800000, 0x40000000, 0x40400000, 0x40800000});
  run("ld.global.b128 r8:11, [r2:3]\n atom.global.add.v4.f32 rz, [r2:3], r8:11", {{1}}, data);
  EXPECT_EQ(download(data), (Words{0x40000000, 0x40800000, 0x40c00000, 0x41000000}));
  run("ld.global.b128 r8:11, [r2:3]\n atom.global.cas.b128 r12:15, [r2:3], r8:11, rz", {{1}}, data);
  EXPECT_EQ(download(data), Words(4));
}

// Shared memory holds the halves 0, 1, 2 and so on, and lane i points at halves 8i to 8i + 7.
TEST_P(Accesses, MatricesAreSpreadOverLanes) {
  const std::string start = R"(mad.wide.u32 r2:3, r0, 16, r2:3
    mad.lo.u32 r6, r0, 16, 0x400
    cp_async.b128 r6, 0, r2:3, 0
    cp_commit
    cp_wait 0
    )";
  const Address data = upload(words_of(128, [](uint32_t i) { return 2 * i | (2 * i + 1) << 16U; }));
  EXPECT_EQ(run(start + "ldmatrix.shared.x4 r8:11, [r6]\n mov.b32 r4, r11", {}, data),
            words_of(32, [](uint32_t i) { return (192 + 2 * i) * 0x10001 + 0x10000; }));
  EXPECT_EQ(run(start + "ldmatrix.shared.x1.trans r4, [r6]", {}, data),
            words_of(32, [](uint32_t i) { return (i % 4 * 16 + i / 4) * 0x10001 + 0x80000; }));
  EXPECT_EQ(run(start + "stmatrix.shared.x1.trans [r6], r0\n ldmatrix.shared.x1.trans r4, [r6]", {}, data),
            words_of(32, [](uint32_t i) { return i; }));
}

TEST_P(Accesses, AShortCopyIsFilledWithZerosAndSeesEarlierAtomics) {
  const Words copied = run(R"(
    atom.global.or.b32 rz, [r2:3], 0x44332211
    mad.lo.u32 r6, r0, 8, 0x400
    st.shared.b64 [r6], -1
    setp.ne.u32 p0, r0, 2
    cp_async.b64 r6, 0, r2:3, 0, r0, p0
    ld.shared.b64 r4:5, [r6]
    or.b32 r4, r4, r5)",
                           {{5}}, upload({0}));
  EXPECT_EQ(copied, (Words{0, 0x11, 0, 0x332211, 0x44332211}));
}

// Each of two threads moves 33 pieces of 16 bytes, one more than a warp moves at once, in all three directions.
TEST_P(Accesses, BulkCopiesMoveEachThreadsOwnBytes) {
  const Address data = upload(words_of(600, [](uint32_t i) { return i < 264 ? pattern_word(i) : 0; }));
  run(R"(mad.wide.u32 r2:3, r0, 528, r2:3
    atom.global.or.b32 rz, [r2:3 + 524], 0
    mad.lo.u32 r6, r0, 528, 0x400
    add.u32 r7, r6, 2048
    add.u64 r8:9, r2:3, 1072
    cp_bulk.global r6, r2:3, 528
    cp_bulk r7, r6, 528
    cp_bulk.to.global r8:9, r7, 528)",
      {{2}}, data);
  EXPECT_EQ(download(data), words_of(600, [](uint32_t i) {
              return i < 264 ? pattern_word(i) : i >= 268 && i < 532 ? pattern_word(i - 268) : 0;
            }));
}

TEST_P(Accesses, ABulkCopyThatGoesWrongBlamesItsOwnThread) {
  const auto fault_copying = [&](int bytes) {
    const std::string copy = fmt::format("setp.eq.u32 p0, r0, 3\n @p0 cp_bulk.global 0x400, r2:3, {}", bytes);
    return fault_of(copy, {}, upload(Words(64))).value_or(Fault(Fault::Kind::limit, "none"));
  };
  EXPECT_EQ(fault_copying(256).kind, Fault::Kind::limit);
  EXPECT_EQ(fault_copying(24).kind, Fault::Kind::misaligned);
  EXPECT_EQ(fault_copying(272).kind, Fault::Kind::out_of_bounds);
  EXPECT_EQ(fault_copying(272).thread, (isa::Dim3{3, 0, 0}));
}

TEST_P(Accesses, AnMbarrierPhaseNeedsAllArrivalsAndBytes) {
  const Words states = run(R"(
    mbarrier.shared.init [0x400], 3
    mbarrier.shared.arrive.drop r8:9 <- [0x400], 1
    mbarrier.shared.arrive.expect r10:11 <- [0x400], 100
    mbarrier.pending r4 <- r10:11
    mbarrier.shared.arrive [0x400], 1
    mbarrier.shared.test p0 <- [0x400], r8:9
    mbarrier.shared.complete [0x400], 100
    mbarrier.shared.test p1 <- [0x400], r8:9
    mbarrier.shared.test.parity p2 <- [0x400], 1
    mbarrier.shared.arrive [0x400], 2
    mbarrier.shared.test.parity p3 <- [0x400], 1
    @p0 add.u32 r4, r4, 0x10
    @p1 add.u32 r4, r4, 0x100
    @p2 add.u32 r4, r4, 0x1000
    @p3 add.u32 r4, r4, 0x10000)",
                           {{1}});
  EXPECT_EQ(states, Words{0x10102});
}

TEST(Windows, AnSmSeesItsOwnStoresAtOnceAndOthersAfterAFence) {
  Bench bench(Core::Mode::timed);
  const std::string exchange = "mad.wide.u32 r6:7, r0, 1, r2:3\n st.global.b8 [r6:7], 7\n";
  const std::string load = "ld.global.b32 r4, [r2:3]";
  EXPECT_EQ(bench.run(exchange + load, {{1}, {2}}, bench.upload({0x5000000})), (Words{0x5000007, 0x5000700}));
  EXPECT_EQ(bench.run(exchange + "fence.gpu\n" + load, {{1}, {2}}, bench.upload({0})), (Words{0x707, 0x707}));
}

// SM 0 is one cycle late, and the others go in their order.
TEST(Windows, AtomicsAreOrderedByCycleAndThenSmWhicheverRanFirst) {
  for (const bool reversed : {false, true}) {
    Bench bench(Core::Mode::timed);
    bench.last_sm_first = reversed;
    EXPECT_EQ(bench.run("setp.ne.u32 p0, r0, 0\n @p0 bra take\n nop\n take: atom.global.add.u32 r4, [r2:3], 1",
                        {{1}, {4}}, bench.upload({0})),
              (Words{3, 0, 1, 2}));
  }
}

TEST(Windows, ALoadAfterAnAtomicJoinsTheLog) {
  Bench bench(Core::Mode::timed);
  EXPECT_EQ(bench.run("atom.global.add.u32 rz, [r2:3], 1\n ld.global.b32 r4, [r2:3]", {{1}, {3}}, bench.upload({0})),
            Words(3, 3));
}

TEST(Windows, TheRecordGivesEachAccessItsPattern) {
  Bench bench(Core::Mode::timed);
  const Address data = bench.upload(Words(64));
  bench.run(R"(ld.global.b32 r5, [r2:3 + 8]
    setp.ge.u32 p0, r0, 3
    mad.wide.u32 r6:7, r0, 8, r2:3
    @p0 st.global.b64 [r6:7], rz
    shl.b32 r5, r0, 3
    atom.shared.add.u32 rz, [r5 + 0x400], 1)",
            {}, data);
  const std::vector<Access>& seen = bench.accesses;
  ASSERT_EQ(seen.size(), 4U);
  EXPECT_EQ(std::tuple(seen[0].pattern, seen[0].base), std::tuple(Access::Pattern::uniform, data + 8));
  EXPECT_EQ(std::tuple(seen[1].pattern, seen[1].base, seen[1].lanes), std::tuple(Access::Pattern::unit, data, ~7U));
  EXPECT_EQ(std::tuple(seen[2].space, seen[2].kind, seen[2].address(5)),
            std::tuple(Space::shared, Access::Kind::atomic, 0x428U));
}

}  // namespace
}  // namespace warpsim::exec::test
