// Textures against an H100's readings, and surfaces.
#include <fmt/core.h>

#include <fstream>

#include "tests/sim/exec/bench.h"
#include "tests/sim/exec/hardware/texture_cases.h"

namespace warpsim::exec::test {
namespace {

using Fetch = TextureCase::Fetch;

class Images : public BothModes {
 protected:
  uint32_t create(const TextureCase& each) {
    Image image = each.image;
    image.address = environment.memory.allocate(image.storage_bytes(), Allocation::Kind::device).value();
    for (uint32_t index = 0; index < image.levels; ++index) {
      const Image level = image.level(index);
      const std::vector<std::byte> texels = each.texels(index, level.size);
      const size_t bytes = level.size.x * level.format.bytes();
      for (uint32_t row = 0; row < level.size.y * level.size.z; ++row) {
        level.write_row(environment.memory, 0, row % level.size.y, row / level.size.y, &texels[row * bytes], bytes);
      }
    }
    return environment.textures.create(image, each.sampler);
  }

  // Four words for each of a warp's samples.
  Words sample(const TextureCase& each) {
    constexpr std::array geometries{"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"};
    const unsigned axes = isa::axes_of(each.geometry);
    std::string form = each.fetch == Fetch::gather ? "tld4.green" : "tex";
    std::string extra = each.fetch == Fetch::offset
                            ? fmt::format(", rz, {:#x}", (TextureCase::x_offset & 15) | TextureCase::y_offset << 4)
                            : "";
    if (each.fetch == Fetch::level) form += ".level", extra = ", r14";
    if (each.fetch == Fetch::gradients) form += ".grad", extra = fmt::format(", r14:{}", 13 + 2 * axes);
    const Address in = upload(words_of(320, [&](uint32_t i) { return each.operands(i / 10)[i % 10]; }));
    const Address out = upload(Words(128));
    std::string text = ".kernel sample(u64 in, u64 out)\n s2r r0, tid_x\n mad.wide.u32 r2:3, r0, 40, in\n";
    for (unsigned word = 0; word < 10; ++word)
      text += fmt::format("ld.global.b32 r{}, [r2:3 + {}]\n", 10 + word, 4 * word);
    text += fmt::format("{}.{}.f32.{} r4, r5, r6, r7, {:#x}, r{}:{}{}\n", form,
                        geometries.at(static_cast<size_t>(each.geometry)), each.fetch == Fetch::texel ? "s32" : "f32",
                        create(each), isa::has_layer(each.geometry) ? 10 : 11, 10 + axes, extra);
    launch(text + "mad.wide.u32 r2:3, r0, 16, out\n st.global.b128 [r2:3], r4:7", {}, {in, out});
    return download(out);
  }
};
INSTANTIATE_TEST_SUITE_P(Modes, Images, both_modes());

TEST_P(Images, SamplesEqualAnH100s) {
  on_each_target([&] {
    std::ifstream readings("tests/sim/exec/hardware/h100_textures.txt");
    for (const TextureCase& each : texture_cases()) {
      std::string name;
      Words expected(128);
      readings >> name >> std::hex;
      for (uint32_t& word : expected) readings >> word;
      ASSERT_EQ(name, each.name);
      const Words sampled = sample(each);
      if (each.fetch != Fetch::gradients) {
        EXPECT_EQ(sampled, expected) << name;
        continue;
      }
      // A level that comes from gradients may be 1/256 off, which can move a few weights by as much.
      for (size_t i = 0; i < expected.size(); ++i) {
        EXPECT_NEAR(std::bit_cast<float>(sampled[i]), std::bit_cast<float>(expected[i]), 4.0 / 256) << name;
      }
    }
  });
}

TEST_P(Images, ASurfaceIsWrittenAndReadInBytes) {
  const uint32_t handle = create({.image = {.layout = Image::Layout::tiled, .size = {20, 9, 2}, .layered = true}});
  const std::string start =
      fmt::format("mov.b32 r7, {}\n mov.b32 r8, 1\n shl.b32 r9, r0, 2\n mov.b32 r10, 8\n", handle);
  run(start + "sust.a2d.zero.b32 r7, r8:10, r0\n suatom.a2d.zero.add.u32 rz, r7, r8:10, 100");
  EXPECT_EQ(run(start + "suld.a2d.zero.b32 r4, r7, r8:10"),
            words_of(32, [](uint32_t i) { return i < 20 ? i + 100 : 0; }));
  EXPECT_EQ(run(start + "suld.a2d.clamp.b32 r4, r7, r8:10"),
            words_of(32, [](uint32_t i) { return std::min(i, 19U) + 100; }));
  EXPECT_EQ(fault_of(start + "suld.a2d.trap.b32 r4, r7, r8:10").value().thread.value().x, 20U);
  EXPECT_EQ(run(start + "txq r4, r7, r0", {{5}}), (Words{20, 9, 2, 2, 1}));

  Words row(20);
  environment.textures.find(handle)->image.read_row(environment.memory, 0, 8, 1,
                                                    reinterpret_cast<std::byte*>(row.data()), 80);
  EXPECT_EQ(row, words_of(20, [](uint32_t i) { return i + 100; }));
}

TEST_P(Images, LanesMayUseDifferentTextures) {
  for (const uint32_t value : {10, 20}) environment.textures.create({.address = upload({value})});
  EXPECT_EQ(run("add.u32 r5, r0, 1\n tex.1d.u32.s32 r4, rz, rz, rz, r5, 0", {{2}}), (Words{10, 20}));
  environment.memory.free(environment.textures.find(1)->image.address);
  EXPECT_EQ(fault_of("tex.1d.u32.s32 r4, rz, rz, rz, 1, 0").value().kind, Fault::Kind::use_after_free);
}

}  // namespace
}  // namespace warpsim::exec::test
