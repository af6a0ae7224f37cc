// The presets, and GPU files, as the whole program sees them.
#include <gtest/gtest.h>

#include <set>
#include <string>

#include "sim/config/presets.h"
#include "tests/sim/cli/command_line.h"

namespace warpsim::cli {
namespace {

using Presets = CommandLine;

// Unknown keys in a preset are passed over, since they may be those of a policy that is not linked. In a file they are
// not.
TEST_F(Presets, HaveOnlyKnownKeysAndPolicies) {
  for (const auto& [name, text] : config::presets()) expect("config --gpu configs/" + std::string(name) + ".toml", 0);
}

TEST_F(Presets, H200DiffersOnlyInMemoryAndTheCostOfALaunch) {
  const std::vector<std::string> h100 = config::split(warpsim("config --gpu h100").out, '\n');
  const std::vector<std::string> h200 = config::split(warpsim("config --gpu h200").out, '\n');
  ASSERT_EQ(h100.size(), h200.size());
  std::string section;
  std::set<std::string> differing;
  for (size_t i = 1; i < h100.size(); ++i) {
    if (h100[i].starts_with('[')) section = h100[i];
    if (h100[i] != h200[i]) differing.insert(section == "[launch]" ? config::split(h100[i], ' ').front() : section);
  }
  EXPECT_EQ(differing, (std::set<std::string>{"[dram]", "[l2]", "profiled", "start"}));
}

// The file is all that `warpsim config --gpu tiny` printed in version 0.1.0.
TEST_F(Presets, AReleasedFileKeepsEveryValue) {
  const std::string path = "tests/sim/cli/released_tiny.toml";
  const Outcome outcome = warpsim("config --gpu " + path);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto settings = [](const std::string& toml) {
    std::set<std::string> lines;
    std::string section;
    for (const std::string& line : config::split(toml, '\n')) {
      if (line.starts_with('[')) section = line;
      if (!line.starts_with('#')) lines.insert(section + line);
    }
    return lines;
  };
  const std::set<std::string> now = settings(outcome.out);
  for (const std::string& line : settings(config::read_file(path))) EXPECT_TRUE(now.contains(line)) << line;
}

TEST_F(Presets, NearMissesGetAHint) {
  expect("config --gpu a10", 2, {"did you mean 'a100'?"});
  expect("config --set l1.policy=pc-bypass", 2, {"did you mean 'pc_bypass'?"});
  expect("config --set l2.slices=3", 2, {"l2.slices is 3, but must be a multiple of l2.partitions"});
}

// These two parameters are read by the runtimes alone.
TEST_F(Presets, AProgramSeesItsCapabilityAndItsLimitOfSharedMemory) {
  if (run_program({"nvcc", "--version"}).status != 0) GTEST_SKIP() << "nvcc is not on PATH";
  folder.write("asks.cu", R"(
      #include <cstdio>
      __global__ void nothing() {}
      int main() {
        int major = 0;
        cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
        nothing<<<1, 1, 40000>>>();
        std::printf("major %d, %s", major, cudaGetLastError() == cudaSuccess ? "launched" : "refused");
      })");
  expect("run @asks.cu", 0, {"major 9, launched"});
  expect("run @asks.cu --set sm.compute_capability=70 --set shared.default_limit=32KiB", 0, {"major 7, refused"});
}

}  // namespace
}  // namespace warpsim::cli
