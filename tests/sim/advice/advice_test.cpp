// Advice and --explain, on kernels whose faults are known and can be cured.
#include <nlohmann/json.hpp>

#include "tests/sim/cli/command_line.h"

namespace warpsim::advice {
namespace {

using nlohmann::json;

const std::string faults = "tests/sim/advice/faults.isa";

std::vector<std::string> kinds_of(const json& launch) {
  std::vector<std::string> kinds;
  for (const json& finding : launch.at("advice")) kinds.push_back(finding.at("kind"));
  return kinds;
}

std::string source_of(const json& finding) {
  return config::split(config::read_file(finding.at("file")), '\n').at(finding.at("line").get<size_t>() - 1);
}

class Advice : public cli::CommandLine {
 protected:
  [[nodiscard]] json launches(const std::string& line) const {
    const Outcome outcome = warpsim(line);
    EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
    return json::parse(read("report.json")).at("launches");
  }

  [[nodiscard]] json launch(const std::string& arguments) const {
    return launches("run " + faults + " --json @report.json --set sm.count=4 --kernel " + arguments).at(0);
  }

  // Empty without nvcc.
  [[nodiscard]] std::string compile(const std::string& source) const {
    if (run_program({"nvcc", "--version"}).status != 0) return "";
    const Outcome outcome =
        run_program({"nvcc", "-arch=sm_90", "-lineinfo", "-cudart", "shared", source, "-o", folder.path("program")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return "@program";
  }
};

struct Pair {
  std::string kind;
  std::string launch;
  std::string faulty;  // The last of its options, in each version.
  std::string cured;
  std::string evidence;
  double work = 1;  // Of the faulty launch, to the cured one.
};

// The evidence follows from the addresses and the loop counts.
const Pair pairs[] = {
    {"uncoalesced_access", "copy --grid 64 --block 256 --arg u32x131072=1 --arg u32x16384=0", "--arg u32=8",
     "--arg u32=1", "touches 32.0 sectors, where 4.0"},
    {"bank_conflicts", "banks --grid 32 --block 256", "--arg u32=32", "--arg u32=33", "takes 32.0 passes"},
    {"contended_atomics", "count --grid 64 --block 256 --arg u32x16384=0", "--arg u32=0", "--arg u32=16383",
     "16,384 atomics"},
    {"scattered_constants", "look_up --grid 32 --block 256", "--arg u32=15", "--arg u32=0", "16.0 different constants"},
    {"divergence", "loop --block 256", "--grid 64 --arg u32=1", "--grid 32 --arg u32=0", "split a warp 512 times"},
    {"low_occupancy", "chase --grid 64 --block 128 --arg u32x1=0", "--shared 200000", "--shared 0",
     "only 4 warps (6%), limited by shared memory"},
    {"partial_warps", "loop --arg u32=0", "--grid 512 --block 8", "--grid 128 --block 32", "75% of its warps' lanes"},
    {"too_few_blocks", "loop --arg u32=0", "--grid 1 --block 1024", "--grid 8 --block 1024", "3 of the 4 SMs", 1.0 / 8},
    {"tail", "loop --arg u32=0 --block 1024", "--grid 9", "--grid 32", "SMs stood idle", 9.0 / 32},
    {"tail", "chase --arg u32x1=0 --block 128", "--grid 70", "--grid 64", "1.09 waves of 64 blocks", 70.0 / 64},
};

TEST_F(Advice, NamesAFaultWithItsLineAndNotOnceItIsCured) {
  for (const Pair& pair : pairs) {
    SCOPED_TRACE(pair.kind);
    const json faulty = launch(pair.launch + " " + pair.faulty);
    ASSERT_EQ(kinds_of(faulty), std::vector{pair.kind});
    const json& finding = faulty["advice"][0];
    EXPECT_NE(finding["evidence"].get<std::string>().find(pair.evidence), std::string::npos) << finding;
    EXPECT_TRUE(!finding.contains("line") || source_of(finding).ends_with("// " + pair.kind)) << finding;
    EXPECT_EQ(launch(pair.launch + " " + pair.cured)["advice"], json::array());
  }
}

TEST_F(Advice, ExplainPredictsTheCuredKernelAndChangesNoFigure) {
  for (const Pair& pair : pairs) {
    SCOPED_TRACE(pair.kind);
    json explained = launch(pair.launch + " --explain --threads 2 " + pair.faulty);
    json plain = launch(pair.launch + " " + pair.faulty);
    const json prediction = explained["advice"][0]["explained"];
    const double cycles = plain["cycles"];
    EXPECT_EQ(prediction.at("simulated"), pair.kind != "partial_warps");
    if (prediction.at("simulated")) {
      const json cured = launch(pair.launch + " " + pair.cured);
      const double fixed = cured["launch_cycles"];
      const double gain = cycles - fixed - (cured["cycles"].get<double>() - fixed) * pair.work;
      EXPECT_NEAR(prediction["saved_cycles"], gain, 0.2 * gain);
    }
    EXPECT_GT(prediction["speedup"], 1.1);
    explained["advice"][0].erase("explained");
    explained["host"] = plain["host"];
    EXPECT_EQ(explained, plain);
  }
}

TEST_F(Advice, TellsSpillsFromArrays) {
  const json spilt = launch("spill --grid 32 --block 256 --explain");
  ASSERT_EQ(kinds_of(spilt), std::vector<std::string>{"spills"});
  EXPECT_GT(spilt["advice"][0]["explained"]["speedup"], 1.1);
}

TEST_F(Advice, NamesTheLimit) {
  EXPECT_EQ(launch("loop --grid 32 --block 256 --arg u32=0")["limit"]["kind"], "issue");
  EXPECT_EQ(launch("banks --grid 32 --block 256 --arg u32=32")["limit"]["kind"], "l1");
  EXPECT_EQ(launch("look_up --grid 32 --block 256 --arg u32=15")["limit"]["kind"], "constant");
  EXPECT_EQ(launch("chase --grid 64 --block 32 --shared 200000 --arg u32x1=0")["limit"]["kind"], "latency");
  EXPECT_EQ(launch("banks --grid 1 --block 32 --arg u32=1")["limit"]["kind"], "launch");
  EXPECT_EQ(launch("copy --grid 256 --block 256 --arg u32x65536=1 --arg u32x65536=0 --arg u32=1 --cold-caches "
                   "--set dram.channels=1")["limit"]["kind"],
            "dram");
}

TEST_F(Advice, IsInTheText) {
  expect("run " + faults + " --kernel banks --grid 132 --block 256 --arg u32=32 --explain", 0,
         {"Limited by L1 and shared", "1. Bank conflicts at faults.isa:23\n",
          "Cure: ", "With no bank conflicts it takes"});
  expect("run " + faults + " --kernel banks --grid 1 --block 32 --arg u32=1 --explain --functional", 2,
         {"--explain: "});
}

TEST_F(Advice, ExplainLeavesAProgramItsOutputAndEffectsOnce) {
  const std::string program = compile("tests/sim/advice/side_effects.cu");
  if (program.empty()) GTEST_SKIP() << "nvcc is not on PATH";
  const Outcome outcome = warpsim("exec --explain --json @report.json -- " + program);
  EXPECT_EQ(outcome.out, "before\nkernel\ncallback\n1 1\n");
  const json report = json::parse(read("report.json"));
  const auto explains_conflicts = [](const json& launch) {
    return std::ranges::any_of(launch["advice"], [](const json& finding) {
      return finding["kind"] == "bank_conflicts" && finding.contains("explained");
    });
  };
  EXPECT_TRUE(explains_conflicts(report["launches"][0]));
  EXPECT_FALSE(explains_conflicts(report["launches"][1]));
  EXPECT_NE(outcome.err.find("--explain could not run bump again"), std::string::npos) << outcome.err;
}

struct Workload {
  std::string name;
  std::vector<std::string> causes;  // That each launch must have. An empty one must have no advice.
};

class Workloads : public Advice, public testing::WithParamInterface<Workload> {};

TEST_P(Workloads, HaveTheirKnownCauses) {
  const auto& [name, causes] = GetParam();
  const std::string program = compile("benchmarks/tuned/" + name + ".cu");
  if (program.empty()) GTEST_SKIP() << "nvcc is not on PATH";
  for (const std::string code : {"auto", "ptx"}) {
    const json all = launches("exec --explain --json @report.json --code " + code + " -- " + program);
    for (size_t i = 0; i < causes.size(); ++i) {
      const std::vector<std::string> kinds = kinds_of(all.at(i));
      EXPECT_TRUE(causes[i].empty() ? kinds.empty() : std::ranges::count(kinds, causes[i]) == 1) << all[i]["advice"];
    }
    if (name != "transpose") continue;
    const double gain = all[1]["cycles"].get<double>() - all[2]["cycles"].get<double>();
    EXPECT_NEAR(all[1]["advice"][0]["explained"]["saved_cycles"], gain, 0.2 * gain) << code;
  }
}

INSTANTIATE_TEST_SUITE_P(, Workloads,
                         testing::Values(Workload{"transpose", {"uncoalesced_access", "bank_conflicts", ""}},
                                         Workload{"strided_copy", std::vector<std::string>(4, "uncoalesced_access")},
                                         Workload{"mandelbrot", {"divergence"}},
                                         Workload{"local_array", {"local_memory"}},
                                         Workload{"histogram", {"contended_atomics"}}, Workload{"vector_add", {""}}),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace warpsim::advice
