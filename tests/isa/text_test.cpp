// The text form: what it means, that it round-trips, and what it says of mistakes.
#include "isa/text.h"

#include <gtest/gtest.h>

#include "isa/abi.h"
#include "isa/decoded.h"

namespace warpsim::isa {
namespace {

Kernel kernel_of(const std::string& text) { return parse_text(text, "a.isa")->lower(0); }

Instruction instruction_of(const std::string& line) {
  return kernel_of(".const table .size 8\n.kernel k(u32 n, u64 x)\n" + line + "\nexit").code.front();
}

TEST(Text, InstructionsPrintAsTheyAreWritten) {
  for (const char* line : {
           "exit",
           "@!p3 add.rz.ftz.f32 r0, -|r1|, -1.5",
           "@up1 add.s64 ur2:3, ur4:5, -4",
           "add3.u32 r0, p0, pt <- ~r1.reuse, -(5), c[3][0x10], !pt, up0",
           "mad.wide.s32 r0:1, r2, 0x10000, rz",
           "fma.f16x2 r0, r1.h0, (0x3c00).h1, -rz",
           "mul.f64 r0:1, r2:3, 0.1",
           "mov.f32 r0, 0x7fc00001",
           "mov.b32 b3, r0",
           "shl.b64 r0:1, c[0][0x218], 3:64",
           "cvt.rn.f32.f64 r0, 1e+100",
           "s2r r0, tid_x",
           "ld.global.b128 r4:7, [r2:3 + ur4 - 16]",
           "ld.const.b32 r0, [r1 + c[3][0x4]]",
           "st.shared.b32 [0x400], rz",
           "atom.add.global.u64 rz:64, [rz:64 + ur4:5], r6:7",
           "r2p.byte1 r0, 127",
       }) {
    EXPECT_EQ(to_text(instruction_of(line)), line);
  }
}

TEST(Text, NumbersTakeTheOperationsType) {
  EXPECT_EQ(instruction_of("mul.f32 r0, r1, 2").sources[1], Operand::immediate(0x40000000));
  EXPECT_EQ(instruction_of("mul.f64 r0:1, r2:3, -2.5e-1").sources[1], Operand::immediate(0xbfd0000000000000, 2));
  EXPECT_EQ(instruction_of("mul.f16x2 r0, r1, 1.0").sources[1], Operand::immediate(0x3c003c00));
  EXPECT_EQ(instruction_of("mov.b32 r0, 1.0").sources[0], Operand::immediate(0x3f800000));
  EXPECT_EQ(instruction_of("cvt.rn.f32.s32 r0, 2").sources[0], Operand::immediate(2));
  EXPECT_EQ(instruction_of("mul.f32 r0, r1, r2, 2").sources[2], Operand::immediate(2));
  EXPECT_EQ(instruction_of("mul.f32 r0, r1, 25E-2").sources[1], Operand::immediate(0x3e800000));
  EXPECT_EQ(instruction_of("mul.f32 r0, r1, 0X3E800000").sources[1], Operand::immediate(0x3e800000));
  EXPECT_EQ(instruction_of("tex.1d.f32.s32 r0, rz, rz, rz, 1, 2").sources,
            (std::vector{Operand::immediate(1), Operand::immediate(2)}));
  EXPECT_EQ(instruction_of("tex.1d.u32.f32 r0, rz, rz, rz, 1, 2").sources,
            (std::vector{Operand::immediate(1), Operand::immediate(0x40000000)}));
}

TEST(Text, NamesStandForConstants) {
  const Instruction mad = instruction_of("mad.wide.u32 r0:1, n, nctaid_y, x");
  EXPECT_EQ(mad.sources,
            (std::vector{Operand::constant(0, 0x210), Operand::constant(0, 0x10), Operand::constant(0, 0x218, 2)}));
  EXPECT_EQ(instruction_of("ld.const.b32 r0, [table + r1 + 4]").sources,
            (std::vector{Operand::reg(1), Operand::zero(), Operand::constant(abi::module_bank, 4)}));

  EXPECT_EQ(instruction_of("mov.f64 r0:1, table").sources[0], Operand::constant(abi::module_bank, 0, 2));

  const Kernel kernel = kernel_of(".global total .size 4\n.kernel k\nmov.b64 r0:1, &total\nmov.b64 r2:3, &total\nexit");
  EXPECT_EQ(kernel.code[0].sources[0], Operand::constant(abi::relocation_bank, 0, 2));
  EXPECT_EQ(kernel.code[1].sources, kernel.code[0].sources);
  EXPECT_EQ(kernel.relocations.at(0).symbol, "total");
}

TEST(Text, DefaultsFollowFromTheCode) {
  const Kernel kernel = kernel_of(".kernel k\ntop: mov.b64 r4:5, 0 {issues=2}\n\n@p0 bra top\nbra end\nend:\nexit");
  EXPECT_EQ(kernel.registers, 6);
  EXPECT_EQ(kernel.code[2].cost.address, 48);
  EXPECT_EQ(kernel.code[1].sources[0], Operand::label(0));
  EXPECT_EQ(kernel.code[2].sources[0], Operand::label(3));
  EXPECT_EQ(kernel.code[1].source.line, 4);
  EXPECT_EQ(kernel.files, std::vector<std::string>{"a.isa"});
}

TEST(Text, AnEditorsHabitsChangeNothing) {
  EXPECT_EQ(kernel_of("\xef\xbb\xbf.kernel k()\r\n\tadd.s32\tr0,r1,-1; // a <- b\r\nexit # done\r\n").code,
            kernel_of(".kernel k\nadd.s32 r0, r1, -1\nexit").code);
}

TEST(Text, KernelsAndVariablesRoundTrip) {
  const std::string text = R"(.const "a b" .size 32 .align 16 .offset 64
  .data b8 0x00, 0x00, 0x80, 0x3f
  .relocate 8, total, -4, bank
.global total .size 4 .align 4 .managed
.kernel k(u8 "p0", b8 s[24] @8, none t[4])
  .route machine
  .reason "a \"b\"\nc\\"
  .compiler "nvcc"
  .architecture 75
  .registers 40
  .shared 16
  .stack 8
  .spill 4
  .max_threads 128
  .block 32, 2, 1
  .recursive
  .file "a.cu"
  .file "b.h"
  .function 0x10, L1
  .data b8 0x01
  .relocation_data b8 0x02
  .relocate 0, total, 0
  .loc 1 7
    nop                                                      {pipe=xu issues=3 depth=2 xu=1 stall=0}
L1:
  .loc 0 2
    bra L1                                                   {at=0x100 stall=4 yield write=0 read=5 wait=1,2}
)";
  const auto program = parse_text(text, "a.isa");
  EXPECT_EQ(to_text(program->variables()[0]) + to_text(program->variables()[1]) + to_text(program->lower(0)), text);
  EXPECT_EQ(program->kernels()[0].argument_bytes(), 36);
  EXPECT_EQ(program->lower(0).code[1].cost.control, (Control{4, true, 0, 5, 0b110}));
}

TEST(Text, MistakesAreReportedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"sub.s32 r0, r1, r2", "`sub` is not an operation"},
      {"add.i32 r0, r1, r2", "`i32` is not a modifier or a type"},
      {"add.s32 r0, r1 r2", "expected a comma or the end of the line at `r2`"},
      {"add.s32 r0, r1,", "expected a name before the end of the line"},
      {"add.s32 r0, r1, \xe2\x88\x92"
       "1",
       "found the byte 0xe2"},
      {"add.s32 r0, r1, 1.5", "1.5 cannot be a .s32"},
      {"add.s32 r0, r1, 0x100000000", "does not fit in 32 bits"},
      {"add.f32 r0, r1, 1e99", "1e99 is out of range"},
      {"add.s64 r1:0, rz, rz", "1:0 is not a range"},
      {"bra nowhere", "`nowhere` is not a register, a parameter or a label"},
      {"s2r r0, tid", "`tid` is not a special register"},
      {"nop {wait=9}", "there is no counter 9"},
      {".size 4", ".size is not a directive that can stand here"},
      {".data u8 256", "256 does not fit in 8 bits"},
      {"r0: nop", "the name `r0` is already taken"},
      {"ADD.S32 r0, r1, r2", "in lower case"},
      {"add.s32 r0, R1, r2", "in lower case"},
      {"add.f32 r0, r1, -0x3f800000", "which include its sign"},
      {"add.s64 r0:1, rz, -9223372036854775809", "out of range"},
      {"mov.b32 r0, c[0][1e3]", "1e3 cannot be a .u64"},
      {"ld.const.b32 r0, [c[3][0] + c[3][4]]", "one place in a bank"},
      {".function -1, f", "-1 is not from 0"},
      {".function 1, f\nexit\nf:\n.kernel other", "`f` has no instructions"},
      {".registers 4294967295", "is not from 0 to 65535"},
      {".relocate 65536, x, 0", "is not from 0 to 65528"},
      // These parse, and are refused when decoded.
      {"add.s32 r0, r1", "add.s32: it has 1 source, but its operands are `d <- a, b`"},
      {"add.wide.s32 r0, r1, r2", "add takes no .wide"},
      {"add.ftz.s32 r0, r1, r2", "there is no form with these modifiers, types and operands"},
      {"add r0, r1, r2", "there is no form"},
      {"add.rn.rz.f32 r0, r1, r2", "its modifiers contradict each other"},
      {"add.s64 r0:1, r2:3, r4", "source 2 has 32 bits, but should have 64"},
      {"add.s32 r0, p0, r1", "source 1 should be a register, a number or a constant"},
      {"add.s32 5, r0, r1", "destination 1 cannot be written"},
      {"add.s32 ur0, r1, 1", "a uniform destination needs uniform sources"},
      {"setp.s32 p0, r0, r1", "it needs a comparison"},
      {"setp.eq.s32 p12, r0, r1", "destination 1 is past the last of its kind"},
      {"st.shared.b32 [r0], -r1", "source 4 cannot be negated"},
      {"mov.b64 r0:1, c[3][0xfffc]", "past the end of its bank"},
      {"mov.b32 r0, c[9][0]", "there is no constant bank 9"},
      {"nop {at=0xfffffff0}", "its code address should be below"},
      {"s2r.pred p0, tid_x", "destination 1 should be a register"},
      {"bar.red.and b0 <- 0", "destination 1 cannot be a convergence barrier"},
      {"a: bra.div a, a", "source 2 cannot be a label"},
      {"mbarrier.test p0 <- r0, rz, 0, 1:512", "source 4 has more than 64 bits"},
      {"syscall.malloc.free", "its modifiers contradict each other"},
      {"@r0 nop", "the guard should be one of the 12 predicates"},
  };
  for (const auto& [line, message] : mistakes) {
    try {
      decode(kernel_of(".kernel k\n" + line + "\nexit"));
      ADD_FAILURE() << line << " was accepted";
    } catch (const std::invalid_argument& error) {
      const std::string what = error.what();
      EXPECT_TRUE(what.starts_with("a.isa:2: ") && what.find(message) != std::string::npos) << line << ": " << what;
    }
  }
  EXPECT_THROW(kernel_of(".kernel k\n@p0 exit"), std::invalid_argument);
}

TEST(Text, DeclarationsThatCouldBeMisreadAreRefused) {
  for (const char* text :
       {".kernel k(u64 a @64, u32 b @0)\nexit", ".kernel k(b8 a[65535])\nexit", ".kernel k(u32 r0)\nexit",
        ".kernel k(u32 n, u32 n)\nmov.b32 r0, n\nexit", ".const r0\n.kernel k\nexit",
        ".global g .size -1\n.kernel k\nexit", ".global g .size 1e3\n.kernel k\nexit"}) {
    EXPECT_THROW(kernel_of(text), std::invalid_argument) << text;
  }
}

}  // namespace
}  // namespace warpsim::isa
