// The page's profiles, --timeline and --trace, against the JSON report and what the kernels are known to do.
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/sim/cli/command_line.h"

namespace warpsim::traces {
namespace {

using nlohmann::json;

const std::string paths = "run tests/traces/paths.isa --arg u32x64=0 --json @report.json ";

class Traces : public cli::CommandLine {
 protected:
  [[nodiscard]] json launches() const {
    json all = json::parse(read("report.json")).at("launches");
    for (json& launch : all) launch.erase("host");
    return all;
  }

  // Of the first launch in the page that has one.
  [[nodiscard]] json profile(const std::string& options) const {
    expect(paths + "--html @page.html " + options, 0);
    const std::string page = read("page.html");
    std::istringstream rest(page.substr(page.find(R"({"sources":)")));
    json found;
    rest >> found;
    return found;
  }

  // The columns before each line's instruction.
  [[nodiscard]] std::vector<std::vector<std::string>> trace(const std::string& options) const {
    expect(paths + "--trace @trace.txt " + options, 0);
    std::vector<std::vector<std::string>> lines;
    for (const std::string& line : config::split(read("trace.txt"), '\n')) {
      if (line.empty() || line.starts_with('#')) continue;
      std::istringstream words(line);
      for (std::string& word : lines.emplace_back(8)) words >> word;
    }
    return lines;
  }
};

// Checks that each warp's steps cover its cycles once.
std::map<std::string, uint64_t> stalls_in(const json& recording) {
  std::map<std::string, uint64_t> stalls;
  for (const json& warp : recording["warps"]) {
    uint64_t cycle = warp["start"];
    for (const json& step : warp["steps"]) {
      for (size_t i = 0; i < step[4].size(); i += 2) {
        stalls[recording["reasons"][step[4][i].get<size_t>()]] += step[4][i + 1].get<uint64_t>();
        cycle += step[4][i + 1].get<uint64_t>();
      }
      EXPECT_EQ(step[0], cycle);
      cycle += step[2] != 0 ? 1 : 0;
      stalls["selected"] += step[2] != 0 ? 1 : 0;
    }
    EXPECT_EQ(warp["end"], cycle);
  }
  return stalls;
}

TEST_F(Traces, TheRecordingOfTheOnlySmHasTheLaunchsStalls) {
  std::map<std::string, uint64_t> stalls = stalls_in(profile("--grid 20 --block 256 --set sm.count=1")["recording"]);
  const json launch = launches()[0];
  for (const auto& [reason, cycles] : launch["stalls"].items()) EXPECT_EQ(stalls[reason], cycles) << reason;
}

TEST_F(Traces, AStepHasItsMasksPathsAndAddresses) {
  const json steps = profile("--grid 1 --block 32")["recording"]["warps"][0]["steps"];
  const auto at = [&](int pc) {
    return *std::ranges::find(steps, pc, [](const json& step) { return step[1].get<int>(); });
  };
  EXPECT_EQ(at(3)[2], 0xffffffff);
  EXPECT_EQ(at(3)[3], 0xff);
  EXPECT_EQ(at(4)[2], 0xffffff00);
  EXPECT_EQ(at(8)[5]["paths"][0][1], 0xffffff00);
  EXPECT_EQ(at(8)[5]["accesses"][0]["offsets"], json({0, 8, 16, 24, 32, 40, 48, 56}));
}

TEST_F(Traces, TheListingCountsEachInstructionTimedOrNot) {
  for (const std::string mode : {"", "--functional"}) {
    const json fields = profile("--grid 5 --block 64 " + mode);
    const json& code = fields["code"];
    EXPECT_EQ(code[4]["executions"], 10);
    EXPECT_EQ(code[4]["issues"], 30);
    EXPECT_EQ(code[4]["lanes"], 240);
    EXPECT_EQ(code[6]["executions"], 10);
    EXPECT_EQ(code[6]["lanes"], 80);
    EXPECT_EQ(code[3]["target"], 6);
    EXPECT_EQ(fields["sources"][0]["lines"][code[0]["line"].get<size_t>() - 1][1], "    s2r r0, laneid");
    if (!mode.empty()) continue;
    EXPECT_EQ(code[8]["sectors"], 20);
    EXPECT_EQ(code[8]["ideal_sectors"], 10);
    EXPECT_EQ(code[3]["divergent_branches"], 10);
  }
}

// The peaks are NVIDIA's: 128 FP32 and 64 FP64 lanes an SM. So is the occupancy calculator's step at 33 registers.
TEST_F(Traces, ChartsHaveTheHardwaresFigures) {
  const json fields = profile("--grid 5 --block 256");
  EXPECT_EQ(fields["roofline"]["flops"]["fp32"], 40 * 8 * 2);
  EXPECT_EQ(fields["roofline"]["peak_flops_per_cycle"]["fp32"], 132 * 128 * 2);
  EXPECT_EQ(fields["roofline"]["peak_flops_per_cycle"]["fp64"], 132 * 64 * 2);
  EXPECT_EQ(fields["occupancy"]["registers"]["points"][1], json({33, 75}));
}

TEST_F(Traces, TheUserChoosesTheSmAndCycles) {
  const json recording = profile("--grid 8 --block 256 --record-sm 5 --record-cycles 2300:2500")["recording"];
  EXPECT_EQ(recording["sm"], 5);
  EXPECT_EQ(recording["warps"][0]["block"], 5);
  EXPECT_EQ(recording["from"], 2300);
  EXPECT_EQ(recording["to"], 2500);
  EXPECT_FALSE(recording["truncated"]);
  stalls_in(recording);
}

TEST_F(Traces, ABigLaunchIsBoundedAndKeepsEveryBlock) {
  const json fields = profile("--grid 40000 --block 32 --set sm.count=2");
  EXPECT_LT(read("page.html").size(), 10'000'000);
  EXPECT_TRUE(fields["recording"]["truncated"]);
  uint64_t blocks = 0;
  for (const json& span : fields["blocks"]["spans"]) blocks += span[5].get<uint64_t>();
  EXPECT_EQ(blocks, 40000);
  EXPECT_LT(fields["blocks"]["spans"].size(), 20000);
}

TEST_F(Traces, RecordingChangesNoFigureAndIsTheSameOnAnyThreads) {
  const std::string launch = "--grid 600 --block 128 --timeline @timeline.json ";
  const json alone = profile(launch + "--threads 1");
  const std::string timeline = read("timeline.json");
  const json recorded = launches();
  EXPECT_TRUE(profile(launch + "--threads 3") == alone);
  EXPECT_TRUE(read("timeline.json") == timeline);
  for (const std::string options : {"", "--trace @trace.txt"}) {
    expect(paths + "--grid 600 --block 128 " + options, 0);
    EXPECT_EQ(launches(), recorded);
  }
}

TEST_F(Traces, TimelineSlicesNestAndMatchTheReport) {
  const std::string launch = "[[launch]]\ngrid = 30\nblock = 256\nargs = ['out']\nstream = ";
  std::filesystem::copy("tests/traces/paths.isa", folder.path(""));
  folder.write("two.toml", "source = 'paths.isa'\n[buffers]\nout = 'u32x64=0'\n" + launch + "1\n" + launch + "2\n");
  expect("run @two.toml --set sm.count=2 --set host.call=0 --timeline @timeline.json --json @report.json", 0);

  const json events = json::parse(read("timeline.json"))["traceEvents"];
  const auto nanoseconds = [](double time) { return static_cast<int64_t>(time * 1000); };  // As Perfetto does it.
  std::map<std::string, std::vector<json>> by_category;
  std::map<uint64_t, std::vector<std::pair<int64_t, int64_t>>> by_track;  // Starts, and ends negated.
  for (const json& event : events) {
    by_category[event.value("cat", event["ph"].get<std::string>())].push_back(event);
    if (event["ph"] != "X") continue;
    const int64_t start = nanoseconds(event["ts"]);
    by_track[event["tid"]].emplace_back(start, -start - nanoseconds(event["dur"]));
  }
  for (auto& [track, slices] : by_track) {
    std::ranges::sort(slices);
    std::vector<int64_t> open;
    for (const auto& [start, end] : slices) {
      while (!open.empty() && open.back() <= start) open.pop_back();
      EXPECT_TRUE(open.empty() || -end <= open.back()) << "track " << track << " at " << start;
      open.push_back(-end);
    }
  }
  EXPECT_EQ(by_category["block"].size(), 60);
  EXPECT_FALSE(by_category["instruction"].empty());
  EXPECT_FALSE(by_category["C"].empty());
  ASSERT_EQ(by_category["kernel"].size(), 2);
  for (const json& kernel : by_category["kernel"]) {
    const json reported = launches()[kernel["args"]["launch"].get<size_t>()];
    EXPECT_NEAR(kernel["dur"].get<double>() * 1000, reported["nanoseconds"], 1);
  }
}

TEST_F(Traces, TheTraceHasEachInstructionWithItsMasksTimedOrNot) {
  for (const std::string mode : {"", "--functional"}) {
    std::multimap<std::string, std::string> masks;  // By instruction.
    for (const auto& line : trace("--grid 1 --block 32 " + mode)) masks.emplace(line[5], line[6] + " " + line[7]);
    EXPECT_EQ(masks.size(), 13);  // Both paths come to the bsync.
    EXPECT_EQ(masks.find("3")->second, "ffffffff 000000ff");
    EXPECT_EQ(masks.find("4")->second, "ffffff00 ffffff00");
    EXPECT_EQ(masks.find("8")->second, "000000ff 000000ff");
  }
}

TEST_F(Traces, TheTraceIsInOrderAndBounded) {
  const auto lines = trace("--grid 20 --block 64");
  EXPECT_EQ(lines.size(), 40 * 13);
  EXPECT_TRUE(std::ranges::is_sorted(lines, {}, [](const auto& line) { return std::stoi(line[1]); }));
  EXPECT_EQ(trace("--grid 20 --block 64 --record-sm 3").size(), 2 * 13);
  EXPECT_EQ(trace("--grid 20 --block 64 --trace-limit 7"), std::vector(lines.begin(), lines.begin() + 7));
  EXPECT_NE(read("report.json").find("--trace-limit"), std::string::npos);
}

TEST_F(Traces, AChoiceOfNothingGetsANote) {
  expect(paths + "--grid 1 --block 32 --timeline @t --record-launch 1", 0, {"--record-launch 1: no launch had"});
  expect(paths + "--grid 1 --block 32 --html @page --record-sm 1", 0, {"No warp ran on the SM"});
}

TEST_F(Traces, BadChoicesAreRefusedBeforeTheRun) {
  const std::pair<std::string, std::string> cases[] = {
      {"--record-sm 1", "--record-sm needs --html"},
      {"--trace @t --record-sm 132", "--record-sm"},
      {"--trace @t --record-cycles 100", "expected FROM:TO"},
      {"--trace @t --record-cycles 9:9", "TO must come after FROM"},
      {"--trace @t --record-cycles :9 --functional", "no SMs or cycles"},
      {"--timeline @t --functional", "has no times"},
      {"--timeline @absent/t", "cannot write"},
      {"--trace-limit 5", "needs --trace"},
  };
  for (const auto& [options, message] : cases) expect(paths + "--grid 1 --block 32 " + options, 2, {message});
}

}  // namespace
}  // namespace warpsim::traces
