// Decoding, and what PTX cannot ask of the operations. The conformance suite has the rest.
#include <gtest/gtest.h>

#include <map>

#include "isa/decoded.h"
#include "isa/text.h"

namespace warpsim::isa {
namespace {

// One warp, running straight-line code. Register n starts as 100n plus the lane's number.
class Warp {
 public:
  explicit Warp(const std::string& code, LaneMask active = all_lanes)
      : kernel_(parse_text(".kernel k\n" + code + "\nexit", "a.isa")->lower(0)),
        decoded_(decode(kernel_)),
        rows_(decoded_.warp_rows) {
    for (uint32_t row = 0; row < rows_.size(); ++row) {
      for (uint32_t lane = 0; lane < warp_size; ++lane) rows_[row].lane[lane] = 100 * row + lane;
    }
    registers_.files = {rows_.data(), decoded_.pool.data()};
    decoded_.ops.pop_back();
    for (const Op& op : decoded_.ops) {
      if (const LaneMask lanes = active & registers_.mask(op.guard); lanes != 0) op.run(registers_, op, lanes);
    }
  }

  [[nodiscard]] uint32_t at(size_t row, size_t lane = 0) const { return rows_.at(row).lane.at(lane); }
  [[nodiscard]] LaneMask predicate(size_t index) const {
    return registers_.masks.at(Registers::first_predicate + index);
  }
  [[nodiscard]] const DecodedKernel& decoded() const { return decoded_; }

 private:
  Kernel kernel_;
  DecodedKernel decoded_;
  std::vector<Row> rows_;
  Registers registers_;
};

TEST(Decode, AWarpHasOnlyTheRowsThatItNeeds) {
  EXPECT_EQ(Warp("add.s32 r3, r0, 1").decoded().warp_rows, 4);
  EXPECT_EQ(Warp("mov.b64 ur40:41, 1\nmov.b32 ur4, ur41\nmov.b32 r0, ur4").decoded().warp_rows, 4);
}

TEST(Decode, ConstantsShareRowsOfThePool) {
  const auto constants = Warp("add.s32 r0, c[0][8], c[0][8]\nmov.b64 r0:1, c[3][16]").decoded().constants;
  ASSERT_EQ(constants.size(), 3);
  EXPECT_EQ(constants[2].row, constants[1].row + 1);
  EXPECT_EQ(std::pair(constants[2].bank, constants[2].offset), std::pair(3U, 20U));
}

TEST(Decode, PipesFollowTheTypeAndTheDestination) {
  for (const auto& [line, pipe] : std::map<std::string, Pipe>{{"add.s32 r0, r1, r2", Pipe::alu},
                                                              {"add.s32 ur0, ur1, 1", Pipe::uniform},
                                                              {"mul.s32 r0, r1, r2", Pipe::imad},
                                                              {"add.f32 r0, r1, r2", Pipe::fma},
                                                              {"add.f16 r0, r1, r2", Pipe::fp16},
                                                              {"add.f64 r0:1, rz, rz", Pipe::fp64},
                                                              {"cvt.rzi.s32.f32 r0, r1", Pipe::xu},
                                                              {"mov.b32 r0, r1 {pipe=imad}", Pipe::imad}}) {
    EXPECT_EQ(pipe_of(parse_text(".kernel k\n" + line + "\nexit", "a.isa")->lower(0).code[0]), pipe) << line;
  }
}

TEST(Lanes, OnlyActiveOnesAreWritten) {
  const Warp warp("add.s64 r0:1, rz, -1\nsetp.ge.u32 p0, r2, 208\n@p0 mul.ftz.sat.f32 r3, 4, 4", 0x00ffff00);
  EXPECT_EQ(warp.predicate(0), 0x00ffff00);
  EXPECT_EQ((std::array{warp.at(1, 7), warp.at(1, 8), warp.at(1, 23), warp.at(1, 24)}),
            (std::array{107U, ~0U, ~0U, 124U}));
  EXPECT_EQ((std::array{warp.at(3, 7), warp.at(3, 8)}), (std::array{307U, 0x3f800000U}));
}

TEST(Lanes, AUniformValueReachesThemAll) {
  const Warp warp("mov.b32 ur0, r1\nadd.s32 ur0, ur0, 1", 0x30);
  EXPECT_EQ((std::array{warp.at(2, 0), warp.at(2, 31)}), (std::array{105U, 105U}));
}

TEST(Lanes, AShuffleFromAnIdleOneGivesZero) {
  const Warp warp("shfl.down.b32 r0, r1, 4, 31", 0xff);
  EXPECT_EQ((std::array{warp.at(0, 3), warp.at(0, 4)}), (std::array{107U, 0U}));
}

TEST(Lanes, WritesToHardwiredOperandsAreDropped) {
  const Warp warp("mov.b64 rz, -1\nsetp.ne.s32 pt, 0, 0\nselp.b64 r0:1, rz, 7, pt");
  EXPECT_EQ((std::array{warp.at(0), warp.at(1)}), (std::array{0U, 0U}));
}

// Each leaves its result in r0. The expected values are worked out from the definitions.
TEST(Operations, MachineForms) {
  const std::string count_carries = "\nadd3.u32 r0, rz, rz, rz, p0, p1";
  for (const auto& [code, expected] : std::vector<std::pair<std::string, uint32_t>>{
           {"add3.u32 r0, p0, p1 <- -1, -1, 2" + count_carries, 2},
           {"add3.u32 r0, p0, p1 <- 5, -rz, rz" + count_carries, 1},  // No borrow.
           {"add3.u32 r0, p0, p1 <- 5, -(6), rz" + count_carries, 0},
           {"mad.wide.u32 r0:1, p0 <- 1, 1, -1" + count_carries, 1},
           {"mad.wide.hi.s32 r0, -2, 3, 0x700000006", 7},
           {"mad.lo.u32 r0, 2, 3, ~rz, pt", 6},
           {"lea.u32 r0, -(3), 100, rz, 4", 52},
           {"lea.hi.u32 r0, 0x80000000, 1, 2, 4, pt", 0x2a},
           {"lea.hi.s32 r0, -1, 10, rz, 2", 9},
           {"shf.r.clamp.hi.s32 r0, rz, 0x80000000, 99", 0xffffffff},
           {"shf.l.clamp.hi.u64 r0, 3, rz, 33", 6},
           {"shf.l.wrap.u32 r0, 3, 5, 33", 6},
           {"lop3.b32 r0, p0 <- 6, 1, rz, 0xc0" + count_carries, 0},
           {"lop3.pred p0, pt, !pt, pt, 0x20" + count_carries, 1},
           {"setp.lt.and.ex.s32 p0, 4, 4, pt, pt" + count_carries, 1},
           {"setp.lt.and.ex.s32 p0, 5, 4, pt, pt" + count_carries, 0},
           {"setp.min.f64 p0, p1 <- -0.0, 0.0" + count_carries, 1},
           {"sad.v4.u8 r0, 0xff000105, 0x00800307, 9", 0xff800202},
           {"sad.add.v4.s8 r0, 0xff000105, 0x00800307, 9", 9 + 1 + 128 + 2 + 2},
           {"min.s32 r0, -1, 5, !pt", 5},
           {"mul.f32 r0, 3, 0.5, 2", 0x40c00000},
           {"add.f16x2 r0, (0x40003c00).h1, -(0x40003c00).h0", 0x3c003c00},
           {"selp.f32 r0, -(0x7fc00001), rz, pt", 0xffc00001},
           {"rcp.approx.ftz.hi.f64 r0, 0x40100000", 0x3fd00000},
           {"sin.approx.turns.f32 r0, 2.25", 0x3f800000},
           {"r2p.byte1 0x500, 0x7f\np2r.byte2 r0, -1, 0x7", 0xfffdffff},
           {"mov.b32 b1, 0xf0\nmov.b32 r0, b1", 0xf0},
       }) {
    EXPECT_EQ(Warp(code).at(0), expected) << code;
  }
}

}  // namespace
}  // namespace warpsim::isa
