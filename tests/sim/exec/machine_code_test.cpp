// The instruction set can say what the hardware says: kernels transcribed from nvdisasm, an instruction for each.
#include <fstream>
#include <sstream>

#include "tests/sim/exec/bench.h"

namespace warpsim::exec::test {
namespace {

using Transcribed = BothModes;
INSTANTIATE_TEST_SUITE_P(Modes, Transcribed, both_modes());

std::string kernel(const std::string& name) {
  return (std::ostringstream() << std::ifstream("tests/sim/exec/kernels/" + name).rdbuf()).str();
}

TEST_P(Transcribed, ACall) {
  const Address out = upload(Words(12));
  launch(kernel("call.isa"), {{12}}, {out});
  EXPECT_EQ(download(out), (Words{0, 1, 7, 2, 5, 8, 16, 3, 19, 6, 14, 9}));  // OEIS A006577.
}

// Half way between the rows {0, 4} and {8, 12}, whose texels' centres are at 0.5 and 1.5.
TEST_P(Transcribed, ATextureFetch) {
  const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
  const Image image{.address = upload({bits(0), bits(4), 0, 0, bits(8), bits(12)}),
                    .layout = Image::Layout::pitched,
                    .size = {2, 2},
                    .pitch = 16};
  const Address out = upload(Words(8));
  launch(kernel("texture.isa"), {{8}}, {environment.textures.create(image, {.linear_filter = true}), out});
  EXPECT_EQ(download(out), (Words{bits(4), bits(4), bits(4), bits(5), bits(6), bits(7), bits(8), bits(8)}));
}

TEST_P(Transcribed, Carries) {
  const Words in = words_of(128, [](uint32_t i) { return i % 64 < 8 ? ~0U : 0x9e37'79b9 * i; });
  const Address out = upload(Words(128));
  launch(kernel("carries.isa"), {}, {out, upload(in)});
  const auto wide = [&](uint32_t i) { return __uint128_t{in[2 * i + 1]} << 32U | in[2 * i]; };
  EXPECT_EQ(download(out), words_of(128, [&](uint32_t i) {
              return static_cast<uint32_t>(wide(i / 4) * (wide(i / 4 + 32) + 1) >> (i % 4 * 32));
            }));
}

}  // namespace
}  // namespace warpsim::exec::test
