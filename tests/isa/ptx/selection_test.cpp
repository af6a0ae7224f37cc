// The shape of the code. What is expected is what ptxas 13.0 makes of the same PTX for sm_90.
#include <gtest/gtest.h>

#include <algorithm>

#include "isa/text.h"
#include "tests/isa/ptx/support.h"

namespace warpsim::isa::ptx {
namespace {

using enum Opcode;

const std::string inputs =
    "ld.global.v4.f32 {%f1, %f2, %f3, %f4}, [%out]; ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%out+16];";

long count(const Kernel& kernel, Opcode opcode) {
  return std::ranges::count(kernel.code, opcode, &Instruction::opcode);
}

struct Case {
  std::string body;
  Opcode opcode;
  long expected;
};

void expect_counts(const std::vector<Case>& cases) {
  for (const auto& [body, opcode, expected] : cases) {
    const Kernel kernel = lower_text(kernel_around(inputs + body, ".shared .align 16 .b8 s[512];"));
    EXPECT_EQ(count(kernel, opcode), expected) << body << "\n" << to_text(kernel);
  }
}

TEST(Contraction, AProductIsFusedOnlyIfEveryUseInItsBlockCanBe) {
  const std::string product = "mul.f32 %f5, %f1, %f2;";
  expect_counts({
      {product + "add.f32 %v, %f5, %f3;", Opcode::fma, 1},
      {product + "neg.f32 %f6, %f5; add.f32 %v, %f6, %f3;", Opcode::fma, 1},
      {product + "add.f32 %f6, %f5, %f3; sub.f32 %v, %f4, %f5; st.global.f32 [%out+4], %f6;", Opcode::fma, 2},
      {product + "add.f32 %v, %f5, %f3; st.global.f32 [%out+4], %f5;", Opcode::fma, 0},
      {product + "abs.f32 %f6, %f5; add.f32 %v, %f6, %f3;", Opcode::fma, 0},
      {product + "add.f32 %v, %f5, %f5;", Opcode::fma, 0},
      {product + "add.rn.f32 %v, %f5, %f3;", Opcode::fma, 0},
      {product + "add.ftz.f32 %v, %f5, %f3;", Opcode::fma, 0},
      {product + "setp.eq.u32 %p1, %r1, 0; @%p1 bra END; add.f32 %v, %f5, %f3;", Opcode::fma, 0},
      {"div.approx.f32 %f5, %f1, %f2; add.f32 %v, %f5, %f3;", Opcode::fma, 1},
  });
}

TEST(Contraction, DebugCodeIsNotFused) {
  const Kernel kernel =
      lower_text(kernel_around(inputs + "mul.f32 %f5, %f1, %f2; add.f32 %v, %f5, %f3;", ".target debug\n"));
  EXPECT_EQ(count(kernel, Opcode::fma), 0);
}

TEST(Contraction, OfTwoProductsTheLeftIsFused) {
  const Kernel kernel = lower_text(
      kernel_around(inputs + "mul.f32 %f5, %f1, 0f40400000; mul.f32 %f6, %f2, 0f40a00000; add.f32 %v, %f6, %f5;"));
  EXPECT_EQ(std::ranges::find(kernel.code, Opcode::fma, &Instruction::opcode)->sources[1].value, 0x40a00000);
}

TEST(Selection, OperationsAreFused) {
  expect_counts({
      {"shl.b32 %r5, %r1, 4; add.u32 %v, %r5, %r2;", lea, 1},
      {"add.u32 %r5, %r1, %r2; sub.u32 %v, %r5, %r3;", add3, 1},
      {"and.b32 %r5, %r1, %r2; not.b32 %r6, %r3; xor.b32 %v, %r5, %r6;", lop3, 1},
      {"setp.lt.u32 %p1, %r1, %r2; setp.lt.u32 %p2, %r3, %r4; or.pred %p3, %p1, %p2; selp.b32 %v, %r1, 0, %p3;", or_,
       0},
      {"ld.global.u8 %h1, [%out]; cvt.u32.u8 %v, %h1;", and_, 0},
      {"cvta.shared.u64 %d1, s; mad.wide.u32 %d1, %t, 4, %d1; ld.u32 %v, [%d1+8];", add, 0},
      {"add.u64 %d1, %out, 64; ld.global.u32 %v, [%d1+4];", add3, 0},
      {"mov.u32 %r5, s; mad.lo.u32 %r5, %t, 8, %r5; st.shared.u32 [%r5], %r1; st.shared.u32 [%r5+4], %r2;", st, 2},
      {"mov.u32 %r5, s; mad.lo.u32 %r5, %t, 4, %r5; st.shared.u32 [%r5], %r1; st.shared.u32 [%r5+4], %r2;", st, 3},
      {"ld.param.u64 %d1, [out]; red.global.add.u32 [%d1], %r1;", redux, 1},
  });
}

TEST(Branches, ShortOnesBecomeGuardsAndDivergentOnesGetBarriers) {
  const std::string step = "fma.rn.f32 %v, %v, %f2, %f3;";
  const std::string by_lane = "setp.eq.u32 %p1, %t, 3; @%p1 bra END;";
  const std::string by_launch = "setp.eq.u32 %p1, %n, 3; @%p1 bra END;";
  expect_counts({
      {by_lane + repeated(step, 8), bra, 0},
      {by_lane + repeated(step, 10), bssy, 1},
      {by_launch + repeated(step, 10), bra, 1},
      {by_launch + repeated(step, 10), bssy, 0},
      {"shfl.sync.bfly.b32 %v, %t, 1, 31, -1;", warpsync, 0},
  });
}

TEST(Loops, ShortCountedOnesAreUnrolled) {
  const auto loop = [](const std::string& pragma, int size, const std::string& bound) {
    return "mov.u32 %r9, 0; L: " + pragma + repeated("fma.rn.f32 %v, %v, %f2, %f3;", size) +
           "add.s32 %r9, %r9, 1; setp.lt.s32 %p1, %r9, " + bound + "; @%p1 bra L;";
  };
  expect_counts({
      {loop("", 2, "%r1"), Opcode::fma, 2 * (4 + 2 + 1)},
      {loop("red.shared.add.u32 [%t], 1;", 2, "%r1"), Opcode::fma, 2},
      {loop("", 24, "%r1"), Opcode::fma, 24},
      {loop("", 2, "20"), Opcode::fma, 2 * 20},
      {loop(".pragma \"nounroll\";", 2, "%r1"), Opcode::fma, 2},
  });
}

TEST(Scheduling, LoadsRiseAsFarAsTheRegistersAllow) {
  std::string body;
  for (int index = 0; index < 64; ++index) {
    body += "ld.global.u32 %r1, [%out+" + std::to_string(128 * index) + "]; mad.lo.u32 %v, %v, 3, %r1;";
  }
  for (const uint32_t registers : {24, 48}) {
    const Kernel kernel = lower_text(kernel_around(body), {.kernel_registers = {{"k", registers}}});
    const auto is_load = [](const Instruction& instruction) { return instruction.has(Modifier::global); };
    const auto first = std::ranges::find_if(kernel.code, is_load);
    const long in_flight = std::find_if_not(first, kernel.code.end(), is_load) - first;
    EXPECT_EQ(kernel.registers, registers);
    EXPECT_LT(in_flight, registers);
    EXPECT_GT(in_flight, registers - 12);
  }
}

}  // namespace
}  // namespace warpsim::isa::ptx
