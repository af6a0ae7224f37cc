#include <gmock/gmock.h>
#include <warpsim.h>

#include <filesystem>

#include "tests/scratch_folder.h"

namespace warpsim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const LaunchShape one_warp{.grid = {1}, .block = {32}};

TEST(Library, RunsAKernelAndReportsIt) {
  const ScratchFolder folder;
  Gpu gpu({"--quiet", "--json", folder.path("report.json")});
  const Buffer<float> input = gpu.upload(std::vector<float>{1, 2, 3});
  const Buffer<float> sums = gpu.allocate<float>(3);
  const Report report = gpu.launch(gpu.load("examples/vec_add.ptx"), one_warp, input, input, sums, 3);
  EXPECT_THAT(gpu.download(sums), testing::ElementsAre(2, 4, 6));
  EXPECT_EQ(report["global_load_sectors"], 2);  // Each input is within one.
  EXPECT_EQ(report["stalls.selected"], report["warp_instructions"]);
  EXPECT_THAT(report.text(), HasSubstr("1 block of 32 threads"));
  EXPECT_THAT([&] { return report["cycels"]; },
              ThrowsMessage<std::invalid_argument>(HasSubstr("did you mean 'cycles'")));
  EXPECT_EQ(gpu.finish(), 0);
  EXPECT_TRUE(std::filesystem::exists(folder.path("report.json")));
}

TEST(Library, SaysWhatIsWrong) {
  EXPECT_THAT([] { Gpu({"--set", "sm.cuont=2"}); }, ThrowsMessage<std::invalid_argument>(HasSubstr("sm.count")));
  Gpu gpu({"--functional"});
  const Kernel kernel = gpu.load("examples/vec_add.ptx");
  const Buffer<float> buffer = gpu.allocate<float>(3);
  EXPECT_THAT([&] { gpu.launch(kernel, one_warp, buffer); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("takes 4 arguments, not 1")));
  EXPECT_THAT([&] { gpu.launch(kernel, one_warp, buffer, buffer, buffer, 3.0); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("needs 4 bytes, not 8")));
  EXPECT_THAT([&] { gpu.allocate<double>(SIZE_MAX / 4); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("do not fit")));
  EXPECT_THAT([&] { gpu.launch(kernel, one_warp, buffer, buffer, buffer, 4); },
              ThrowsMessage<std::runtime_error>(HasSubstr("out of bounds")));
  EXPECT_EQ(gpu.launch(kernel, one_warp, buffer, buffer, buffer, 3)["grid.0"], 1);  // It is still usable.
}

}  // namespace
}  // namespace warpsim
