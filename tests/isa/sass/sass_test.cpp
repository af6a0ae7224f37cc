// Translates lines as nvdisasm prints them. Each is from ptxas's code for the PTX instruction that it should become.
#include "isa/sass/sass.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <string>
#include <vector>

#include "isa/abi.h"
#include "isa/decoded.h"
#include "isa/text.h"

namespace warpsim::isa::sass {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Line {
  std::string text;  // An instruction; or a label or comment, which starts with a dot or a slash.
  std::array<uint64_t, 2> encoding{};
};

class Code {
 public:
  Function& add(std::string_view name, const std::vector<Line>& lines) {
    auto& [listing, encoding] = texts_[name];
    for (const Line& line : lines) {
      if (line.text.starts_with('.') || line.text.starts_with('/')) {
        listing += line.text + "\n";
        continue;
      }
      listing += fmt::format("        /*{:04x}*/      {} ;\n", encoding.size(), line.text);
      encoding.append(reinterpret_cast<const char*>(line.encoding.data()), sizeof(line.encoding));
    }
    return functions_[name] = {.encoding = encoding, .listing = listing};
  }

  [[nodiscard]] Kernel translated() const {
    Kernel kernel{.signature = {"k"}, .registers = 32};
    translate(functions_, kernel);
    decode(kernel);
    return kernel;
  }

 private:
  std::map<std::string_view, std::pair<std::string, std::string>> texts_;
  Functions functions_;
};

Kernel translated(const std::vector<Line>& lines) {
  Code code;
  code.add("k", lines);
  return code.translated();
}

// The instructions without their costs.
std::string meaning_of(const Kernel& kernel) {
  std::string text;
  for (Instruction instruction : kernel.code) {
    instruction.cost = {};
    text += (text.empty() ? "" : "; ") + to_text(instruction);
  }
  return text;
}

std::string meaning_of(const std::string& ours) {
  std::string text = ".kernel k()\n" + ours;
  std::ranges::replace(text, ';', '\n');
  Kernel kernel = parse_text(text, "expected.isa")->lower(0);
  return meaning_of(kernel);
}

TEST(Sass, FormsMeanWhatThePtxThatTheyComeFromMeans) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"@!P1 IADD3 R5, P0, R0, -R5, RZ", "@!p1 add3.u32 r5, p0 <- r0, -r5, rz"},
      {"IADD3.X R3, ~R7, UR7, RZ, P0, !PT", "add3.u32 r3, ~r7, ur7, rz, p0, !pt"},
      {"UIADD3 UR5, UR4, -0x1, URZ", "add.u32 ur5, ur4, 0xffffffff"},
      {"UIADD3.64 UR4, UR10, UR12, UR4",
       "add.u64 r33:34, ur10:11, ur12:13; add.u64 r35:36, r33:34, ur4:5; mov.b64 ur4:5, r35:36"},
      {"IMAD.MOV.U32 R7, RZ, RZ, 0x1", "mov.b32 r7, 1"},
      {"IMAD.WIDE.U32 R10, P0, R4, R7, R8", "mad.wide.u32 r10:11, p0 <- r4, r7, r8:9"},
      {"IMAD.HI R7, R7, R0, R4", "mad.wide.hi.s32 r7, r7, r0, r4:5"},
      {"LEA.HI.X.SX32 R19, R2, UR5, 0x1, P0", "lea.hi.s32 r19, r2, ur5, rz, 1, p0"},
      {"SHF.R.W.U32 R5, R0, R4, R6", "shf.r.wrap.u32 r5, r0, r6, r4"},
      {"PRMT.F4E R5, R0, R4, R6", "prmt.f4e.b32 r5, r0, r6, r4"},
      {"VIADDMNMX R6, R3, R2, 0x8, PT", "add.s32 r33, r3, r2; min.s32 r6, r33, 8, pt"},
      {"ISETP.LT.AND.EX P0, PT, R5, R7, PT, P0", "setp.lt.and.ex.s32 p0, pt <- r5, r7, pt, p0"},
      {"FFMA.FTZ.RM R2, -|R2|, R11, c[0x3][-0x15a0]", "fma.rm.ftz.f32 r2, -|r2|, r11, c[3][0xea60]"},
      {"MUFU.SIN R5, R0", "sin.approx.ftz.turns.f32 r5, r0"},
      {"F2I.U32.F64.TRUNC R5, R4", "cvt.rzi.u32.f64 r5, r4:5"},
      {"I2F.S8 R11, R14.B1", "shr.u32 r33, r14, 8; cvt.rn.f32.s8 r11, r33"},
      {"F2FP.BF16.F32.PACK_AB R5, R0, R5", "cvt.rn.bf16x2.f32 r5, r0, r5"},
      {"QSPC.E.D P0, RZ, [R4]", "isspacep.shared p0, r4:5"},
      {"S2UR UR6, SR_SWINLO", "mov.u32 ur6, rz"},
      {"SHFL.UP P0, R9, R6, 0x1, RZ", "shfl.up.b32 r9, p0 <- r6, 1, rz"},
      {"LDG.E.128.CONSTANT R8, desc[UR6][R2.64+-0x40]", "ld.global.nc.b128 r8:11, [r2:3 - 0x40]"},
      {"STS.U16 [R8+UR4+0x8400], R3", "st.shared.u16 [r8 + ur4 + 0x8400], r3"},
      {"ULDC.64 UR4, c[0x0][0x210]", "mov.b64 ur4:5, c[0][0x210]"},
      {"ATOMS.POPC.INC.32 RZ, [R2+URZ]", "atom.shared.add.u32 rz, [r2], 1"},
      {"ATOMG.E.CAS.64.STRONG.SYS PT, R4, [R4], R8, R10", "atom.global.cas.relaxed.sys.b64 r4:5, [r4:5], r8:9, r10:11"},
      {"ATOMS.CAST.SPIN.64 R6, [R11], R4, R6", "atom.shared.cas.test.b64 r6, [r11], r4:5, r6:7; mov.b32 r7, rz"},
      {"TEX.LL R7, R4, R2, R9, UR4, 0x0, 2D, 0xd", "tex.2d.level.f32.f32 r4, rz, r5, r7 <- ur4, r2:3, r9"},
      {"HMMA.16816.F32 R16, R4, R8, R12", "mma.m16n8k16.arow.bcol.f32.f16.f16.f32 r16:19, r4:7, r8:9, r12:15"},
  };
  for (const auto& [theirs, ours] : cases) {
    const Kernel kernel = translated({{theirs}, {"EXIT"}});
    EXPECT_EQ(meaning_of(kernel), meaning_of(ours + "; exit")) << theirs;
    unsigned issues = 0;
    for (const Instruction& instruction : kernel.code) issues += instruction.cost.issues;
    EXPECT_EQ(issues, 2U) << theirs;
  }
}

TEST(Sass, FloatingPointNumbersComeFromTheEncoding) {
  const Kernel kernel = translated({{"FSEL R1, R2, -QNAN , P0", {0xfff8000102017808}},
                                    {"DADD R8, R8, 0.5", {0x3fe0000008087429}},
                                    {"HFMA2.MMA R11, -RZ, RZ, 3.7421875, 0", {0x437c0000ff0b7435}}});
  EXPECT_EQ(kernel.code[0].sources[1].value, 0xfff80001);
  EXPECT_EQ(kernel.code[1].sources[1].value, 0x3fe0000000000000);
  EXPECT_EQ(kernel.code[2].sources[0].value, 0x437c0000);
  EXPECT_EQ(kernel.code[2].cost.pipe, Pipe::fp16);
}

TEST(Sass, CostsAreTheMachines) {
  const Kernel kernel = translated({{"S2R R0, SR_TID.X", {0x7919, 0x000e2e0000002100}},
                                    {"IMAD R9, R9.reuse, UR4, R0", {0x0000000409097c24, 0x001fe2000f8e0200}},
                                    {"ULDC UR4, c[0x0][0x228]", {0x00008a0000047ab9, 0x000fc80000000800}}});
  EXPECT_EQ(kernel.code[0].cost.control, (Control{.stall = 7, .write_counter = 0}));
  EXPECT_EQ(kernel.code[1].cost, (Cost{.pipe = Pipe::imad, .address = 16, .control = {{.stall = 1, .wait_mask = 1}}}));
  EXPECT_EQ(kernel.code[2].cost,
            (Cost{.pipe = Pipe::uniform, .address = 32, .control = {{.stall = 4, .yield = true}}}));
  EXPECT_TRUE(kernel.code[1].sources[0].reuse);
}

TEST(Sass, CountersThatMustBeZeroJoinTheWaitMask) {
  const Kernel kernel = translated({{"DEPBAR.LE SB0, 0x1, {3,2}"}, {"DEPBAR.LE SB5, 0x0"}, {"EXIT"}});
  EXPECT_EQ(meaning_of(kernel), meaning_of("cp_wait 1; nop; exit"));
  EXPECT_EQ(kernel.code[0].cost.control,
            (Control{.yield = true, .write_counter = 0, .read_counter = 0, .wait_mask = 0b1100}));
  EXPECT_EQ(kernel.code[1].cost.control,
            (Control{.yield = true, .write_counter = 0, .read_counter = 0, .wait_mask = 0b100000}));
}

TEST(Sass, AJumpLandsOnTheFirstHelperAndLinesAreKept) {
  const Kernel kernel = translated({{"NOP"},
                                    {"//## File \"/a b/it's, here.cu\", line 12"},
                                    {".L_x_0:"},
                                    {"VIADDMNMX R6, R3, R2, 0x8, PT"},
                                    {"BRA `(.L_x_0)"},
                                    {"NOP"}});
  ASSERT_EQ(kernel.code.size(), 4U);
  EXPECT_EQ(kernel.code[3].sources[0], Operand::label(1));
  EXPECT_THAT(kernel.files, ElementsAre("/a b/it's, here.cu"));
  EXPECT_EQ(kernel.code[3].source.line, 12U);
}

// Its table holds addresses in the function, and the offset takes away that of the next instruction.
TEST(Sass, AnIndirectJumpTakesEitherKindOfRegister) {
  EXPECT_EQ(meaning_of(translated({{"BRX R4 -0x10"}})), meaning_of("brx r4"));
  EXPECT_EQ(meaning_of(translated({{"BRXU UR12 -0x10"}})), meaning_of("brx ur12"));
}

// The escaped paths are as nvdisasm 13.0 prints them.
TEST(Sass, APathGetsItsAccentsBack) {
  const Kernel kernel = translated({{R"(//## File "/d\303\251/240.cu", line 1)"},
                                    {"NOP"},
                                    {R"(//## File "/a\\b/\303/251.cu", line 1)"},
                                    {"NOP"},
                                    {R"(//## File "/\344\275/240.cu", line 1)"},
                                    {"EXIT"}});
  EXPECT_THAT(kernel.files, ElementsAre("/dé/240.cu", "/a\\b/é.cu", "/你.cu"));
}

TEST(Sass, InlinedLibraryCodeIsChargedToTheUsersInnermostLine) {
  const Kernel kernel = translated({{R"(//## File "/usr/include/a.h", line 1 inlined at "/usr/include/b.h", line 2)"},
                                    {R"(//## File "/usr/include/b.h", line 2 inlined at "/k.cu", line 3)"},
                                    {R"(//## File "/k.cu", line 3 inlined at "/k.cu", line 4)"},
                                    {R"(//## File "/k.cu", line 4)"},
                                    {"MOV R2, R3"},
                                    {R"(//## File "/k.cu", line 5)"},
                                    {"EXIT"}});
  EXPECT_THAT(kernel.files, ElementsAre("/k.cu"));
  EXPECT_EQ(kernel.code.front().source.line, 3U);
  EXPECT_EQ(kernel.code.back().source.line, 5U);
}

TEST(Sass, CalledFunctionsFollowTheKernel) {
  Code code;
  code.add("k", {{"MOV R4, 32@hi(counter)"}, {"MOV R20, 32@lo((k + .L_x_0@srel))"}, {"CALL.ABS.NOINC `(f)"}, {"EXIT"}})
      .references = {{0, {"counter"}}, {16, {"k", 48}}};
  code.add("f", {{"CALL.ABS.NOINC `(malloc)"}, {"RET.ABS.NODEC R20 0x0"}}).pointer = 77;
  code.add("malloc", {}).pointer = 78;
  code.add("unused", {{"UNKNOWN"}});
  const Kernel kernel = code.translated();
  EXPECT_EQ(kernel.code[0].sources[0], Operand::constant(abi::relocation_bank, 4));
  EXPECT_EQ(kernel.relocations.at(0).symbol, "counter");
  EXPECT_EQ(kernel.code[1].sources[0], Operand::immediate(48));
  EXPECT_EQ(kernel.code[2].sources[0], Operand::label(4));
  EXPECT_EQ(kernel.functions, (std::map<uint64_t, uint32_t>{{77, 4}, {78, 6}}));
  EXPECT_TRUE(kernel.code[6].has(Modifier::malloc));
  // Without these on every instruction, the timing model would drop the whole kernel's stall counts.
  for (const Instruction& instruction : kernel.code) EXPECT_TRUE(instruction.cost.control.has_value());
}

TEST(Sass, WhatIsNotKnownIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"HGMMA.64x8x16.F32 R24, gdesc[UR4], RZ", "k+0x0: `HGMMA.64x8x16.F32 R24, gdesc[UR4], RZ`: this instruction"},
      {"FMUL.FMZ R0, R1, R2", "the modifier .FMZ"},
      {"FADD R0, R1.X9, R2", "the operand R1.X9"},
      {"MOV R0, R1, 0x3", "the operand 0x3"},
      {"IMAD R0, R1", "so few operands"},
      {"S2R R0, SR_PM0", "this special register"},
      {"LDC R5, c[0x0][0x188]", "the launch constant at 0x188"},
      {"BRA `(.L_x_9)", "no function or label .L_x_9"},
      {"CALL.ABS.NOINC `(__cudaCDP2LaunchDeviceV2)", "dynamic parallelism"},
  };
  for (const auto& [line, message] : cases) {
    const std::vector<Line> lines{{line}};
    EXPECT_THAT([&] { translated(lines); }, ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace warpsim::isa::sass
