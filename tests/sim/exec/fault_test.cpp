// What faults and deadlocks say, and the runtime's services.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/scratch_folder.h"
#include "tests/sim/exec/bench.h"

namespace warpsim::exec::test {
namespace {

using enum Fault::Kind;
using Faults = BothModes;
INSTANTIATE_TEST_SUITE_P(Modes, Faults, both_modes());

TEST_P(Faults, AMessageNamesThePlaceTheThreadAndTheAllocation) {
  const Address data = upload(Words(100), "argument 1");
  const Fault fault = fault_of("mad.wide.u32 r2:3, r0, 4, r2:3\n st.global.b32 [r2:3], r0", {{64}, {2}}, data).value();
  EXPECT_EQ(fault.what(),
            fmt::format("test.isa:14: out of bounds: 4-byte global store at {:#x}, just past the end of argument 1 "
                        "(400 bytes at {:#x})\n"
                        "  in kernel test(unsigned int*, unsigned int*), block (1, 0, 0), thread (36, 0, 0)\n"
                        "  Fix: Guard the index, as with `if (i < n)`, and check the size that was allocated, which "
                        "is in bytes.",
                        data + 400, data));
  EXPECT_EQ(std::tuple(fault.file, fault.line, fault.thread.value().x), std::tuple("test.isa", 14U, 36U));
}

TEST_P(Faults, EachKindIsCaughtInEachSpace) {
  const Address data = upload(Words(3));
  const Address freed = upload(Words(3));
  environment.memory.free(freed);
  const std::vector<std::tuple<std::string, Fault::Kind, std::string>> cases{
      {"ld.global.b32 r4, [r2:3 + -8]", out_of_bounds, "8 bytes before data"},
      {"ld.global.b64 r4:5, [r2:3 + 8]", out_of_bounds, "across the end of data"},
      {"ld.global.b32 r4, [rz]", out_of_bounds, "See that the pointer is set"},
      {fmt::format("mov.b64 r2:3, {}\n ld.b32 r4, [r2:3]", fmt::ptr(this)), host_pointer, "the host's memory"},
      {"mov.b64 r2:3, 0x7000000000000\n ld.b32 r4, [r2:3]", out_of_bounds, "far from any allocation"},
      {fmt::format("mov.b64 r2:3, {}\n atom.add.u32 r4, [r2:3 + 4], 1", freed), use_after_free, "4 bytes into data"},
      {"st.global.b32 [r2:3 + 2], r0", misaligned, "2 bytes into data"},
      {"ld.shared.b32 r4, [r0 + 0x400]", misaligned, "thread (1, 0, 0)"},
      {"ld.shared.b32 r4, [0x3fc]", out_of_bounds, "4 bytes before the block's shared memory (4096 bytes)"},
      {"st.shared.b8 [r0 + 0x13f0], r0", out_of_bounds, "thread (16, 0, 0)"},
      {".stack 32\n ld.local.b32 r4, [r1 + 4]", out_of_bounds,
       "4 bytes past the end of the thread's local memory (32 bytes)"},
      {".stack 32\n ld.local.b64 r4:5, [4]", misaligned, "8-byte local load"},
      {".stack 32\n cvta.local r2:3, 0\n atom.add.u32 r4, [r2:3], 1", illegal_instruction, "atomic on local memory"},
      {"ld.const.b32 r4, [c[3][64]]", out_of_bounds, "constant bank 3"},
      {".recursive\n deeper: add.s32 r1, r1, -16\n st.local.b32 [r1], r0\n bra deeper", stack_overflow, "1024 bytes"},
      {"ret 8", illegal_instruction, "a jump to 0x8"},
      {"call r4", illegal_instruction, "not a function's"},
      {"bar.sync 0, 33", illegal_instruction, "33 threads"},
      {"tex.1d.f32.f32 r4, rz, rz, rz, 0x9, r0", illegal_instruction, "9 is not the handle"},
      {"mov.b64 r4:5, r2:3\n syscall.free", out_of_bounds, "malloc did not return"},
      {"mov.b64 r4:5, 8\n syscall.malloc\n ld.b32 r6, [r4:5 + 8]", out_of_bounds, "device malloc (8 bytes"},
      {"mov.b64 r4:5, 8\n syscall.malloc\n syscall.free\n syscall.free", use_after_free, "freed already"},
      {"setp.eq.u32 p0, r0, 7\n @p0 trap", trap, "thread (7, 0, 0)"},
  };
  for (const auto& [body, kind, words] : cases) {
    const std::optional<Fault> fault = fault_of(body, {}, data);
    ASSERT_TRUE(fault) << body;
    EXPECT_EQ(fault->kind, kind) << fault->what();
    EXPECT_NE(std::string(fault->what()).find(words), std::string::npos) << fault->what();
  }
}

TEST_P(Faults, AConstantIsMeasuredFromTheNearestVariable) {
  const std::string variables = ".const zeta .size 16\n.const alpha .size 24\n.kernel k\n";
  for (const auto& [address, words] : {std::pair("alpha + 64", "40 bytes past the end of alpha (24 bytes)"),
                                       std::pair("zeta - 8", "8 bytes before zeta (16 bytes)")}) {
    const std::string text = fmt::format("{}ld.const.b32 r0, [{}]", variables, address);
    EXPECT_THAT([&] { launch(text, {}, {}); }, testing::ThrowsMessage<Fault>(testing::HasSubstr(words)));
  }
}

TEST_P(Faults, ALoopThatIssuesNothingStillReachesTheLimit) {
  instruction_limit = 1000;
  EXPECT_EQ(fault_of("again: bra again {issues=0}").value().kind, limit);
  EXPECT_EQ(fault_of("again: yield {issues=0}\n bra again {issues=0}").value().kind, limit);
}

TEST_P(Faults, AThreadHasAtMost512KiBOfLocalMemory) {
  EXPECT_FALSE(fault_of(".stack 524288\n st.local.b32 [524284], r0"));
  EXPECT_THROW(run(".stack 524289"), std::invalid_argument);
}

TEST_P(Faults, ACollectiveThatBranchesIsRefused) {
  // Two paths are lent to it, and then every lane jumps to a place of its own.
  std::string body = R"(setp.lt.u32 p0, r0, 16
    mad.u32 r5, r0, 16, 0x1000
    @p0 bra other
    warpsync.all -1
    brx r5
    other: warpsync.all -1
    brx r5
    nop {at=0xff0})";
  for (int lane = 0; lane < 32; ++lane) body += "\n nop";
  EXPECT_EQ(fault_of(body).value().kind, illegal_instruction);
}

TEST(QuotedLine, IsCutBetweenCharacters) {
  const ScratchFolder folder;
  const std::string start(198, 'x');
  EXPECT_EQ(quoted_line(folder.write("a.cu", start + "€ and more"), 1), "\n     1 | " + start);
}

TEST_P(Faults, ADeadlockSaysWhatEachWarpWaitsFor) {
  const Fault fault = fault_of(R"(setp.lt.u32 p0, r0, 64
    setp.lt.u32 p1, r0, 100
    setp.lt.u32 p2, r0, 96
    @p0 bar.sync 0
    @p2 bar.sync 1, 64
    @p1 warpsync -1
    bar.sync 0)",
                               {{128}})
                          .value();
  EXPECT_STREQ(fault.what(),
               "test.isa:16: deadlock: every thread of the block waits for another\n"
               "  in kernel test(unsigned int*, unsigned int*), block (0, 0, 0)\n"
               "  warps 0-1, at test.isa:16: barrier 0, for warps 2-3\n"
               "  warp 2, at test.isa:17: barrier 1, which has 32 of its 64 threads\n"
               "  warp 3, lanes 0-3 at test.isa:18: a warp sync, for lanes 4-31; lanes 4-31 at test.isa:19: barrier 0, "
               "for lanes 0-3\n"
               "  Fix: Every thread that a barrier counts, or that the mask of a warp sync or shuffle names, must come "
               "to it.");
}

TEST(FaultOrder, TheEarliestCycleIsReportedWhicheverSmRanFirst) {
  for (const bool reversed : {false, true}) {
    Bench bench(Core::Mode::timed);
    bench.last_sm_first = reversed;
    EXPECT_EQ(bench.fault_of("setp.ne.u32 p0, r0, 0\n @p0 trap\n trap", {{1}, {3}}).value().block.value().x, 1U);
  }
}

class Services : public BothModes {
 protected:
  Address string(std::string text) {
    text.resize(text.size() / 4 * 4 + 4);
    const auto* const words = reinterpret_cast<const uint32_t*>(text.data());
    return upload({words, words + text.size() / 4});
  }
};
INSTANTIATE_TEST_SUITE_P(Modes, Services, both_modes());

TEST_P(Services, PrintfTakesAlignedArgumentsFromLocalMemory) {
  const Words counts = run(fmt::format(R"(.stack 48
    st.local.b32 [0], r0
    st.local.b64 [8], 0x3ff8000000000000
    st.local.b64 [16], {}
    st.local.b32 [24], 70000
    st.local.b64 [32], -5
    mov.b64 r4:5, r2:3
    cvta.local r6:7, 0
    syscall.vprintf)",
                                       string("xyz")),
                           {{2}}, string("%02d %.2f|%5.2s|%hd %lld%%\n"));
  EXPECT_EQ(printed, "00 1.50|   xy|4464 -5%\n01 1.50|   xy|4464 -5%\n");
  EXPECT_EQ(counts, Words(2, 5));
}

TEST_P(Services, PrintfTakesWidthsFromArguments) {
  run(fmt::format(R"(.stack 32
    st.local.b64 [0], 0x0000000700000003
    st.local.b64 [8], 2
    st.local.b64 [16], 0x0000000500000004
    st.local.b32 [24], 2
    mov.b64 r4:5, {}
    cvta.local r6:7, 0
    syscall.vprintf)",
                  string("%*d|%*v2d")),
      {{1}});
  EXPECT_EQ(printed, "  7| 4, 5");
}

TEST_P(Services, APrintfThatFailsNamesItsConversion) {
  const std::string body =
      ".stack 16\n st.local.b64 [0], 2000000000\n mov.b64 r4:5, r2:3\n cvta.local r6:7, 0\n syscall.vprintf";
  for (const auto& [format, words] : {std::pair("%s", "printf's `%s`: 1-byte global load at 0x77359400"),
                                      std::pair("%f %f %5d", "printf's `%5d`: 1-byte local load"),
                                      std::pair("%*d", "printf's `%*d`: a field of over 1000000 characters")}) {
    EXPECT_THAT(fault_of(body, {}, string(format)).value().what(),
                testing::AllOf(testing::HasSubstr(words), testing::HasSubstr("Fix: Give each conversion")));
  }
}

TEST_P(Services, EmptyBlocksFillTheHeapToo) {
  environment.heap_limit = 5 * 16;
  EXPECT_EQ(run("mov.b64 r4:5, 0\n syscall.malloc\n min.u32 r4, r5, 1"),
            words_of(32, [](uint32_t i) { return i < 5 ? 1 : 0; }));
}

TEST_P(Services, AFailedAssertionQuotesItsCondition) {
  const Fault fault =
      fault_of(fmt::format("mov.b64 r4:5, {}\n mov.b64 r6:7, {}\n mov.b32 r8, 9\n mov.b64 r10:11, {}\n syscall.assert",
                           string("n > 0"), string("a.cu"), string("f()")))
          .value();
  EXPECT_EQ(fault.kind, assertion);
  EXPECT_NE(std::string(fault.what()).find("`n > 0` failed at a.cu:9, in f()"), std::string::npos) << fault.what();
}

TEST_P(Services, MallocGivesSeparateMemoryUntilTheHeapIsFull) {
  environment.heap_limit = 20 * 64;
  const std::string body = R"(mov.b64 r4:5, 64
    syscall.malloc
    setp.eq.u32 p0, r5, 0
    @p0 bra end
    st.b32 [r4:5 + 60], r0
    ld.b32 r6, [r4:5 + 60]
    syscall.free
    add.u32 r4, r6, 1)";
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(run(body), words_of(32, [](uint32_t i) { return i < 20 ? i + 1 : 0; }));
}

}  // namespace
}  // namespace warpsim::exec::test
