// The JSON, the text and requirements, from launch records made by hand.
#include "sim/report/report.h"

#include <gtest/gtest.h>

#include "sim/config/input.h"
#include "sim/exec/fault.h"
#include "sim/report/document.h"
#include "sim/report/kernel_name.h"
#include "sim/report/requirement.h"
#include "sim/report/text.h"
#include "sim/report/wording.h"
#include "sim/stats/counters.h"

namespace warpsim::report {
namespace {

const std::string scale = "_ZN2ns5scaleILi4EEEvPf";  // void ns::scale<4>(float*)

stats::LaunchRecord launch(const std::string& kernel, uint64_t cycles) {
  stats::LaunchRecord record{
      .kernel = kernel, .code = "ptx", .grid = {40, 50, 1}, .block = {256, 1, 1}, .registers_per_thread = 40};
  record.occupancy = {.limiter = "shared_memory", .blocks_per_sm = 6, .warps_per_sm = 48, .theoretical_pct = 75};
  record.finished = true;
  record.warp_instructions = 4000;
  record.thread_instructions = 96000;
  if (cycles == 0) return record;

  stats::Timing& timing = record.timing.emplace();
  timing.cycles = cycles;
  timing.nanoseconds = static_cast<double>(cycles) / 2;
  timing.warp_cycles = 16000;
  timing.achieved_occupancy_pct = 62.5;
  timing.peak_ipc = 528;
  timing.peak_dram_bytes_per_cycle = 1000;
  timing.stalls[stats::Stall::selected] = 4000;
  timing.stalls[stats::Stall::long_scoreboard] = 12000;
  timing.counts[stats::l1_hits] = 1;
  timing.counts[stats::l1_misses] = 2;
  timing.counts[stats::dram_read_bytes] = 500000;
  timing.lines.push_back({.file = "examples/vector_add.cu", .line = 8});
  timing.lines[0].stalls[stats::Stall::long_scoreboard] = 8000;
  return record;
}

Report report_of(const std::vector<stats::LaunchRecord>& launches) {
  Report report(config::Config::load("h100"));
  report.add(launches);
  return report;
}

Json json_of(const Report& report) { return Json::parse(report.to_line()); }

void expect_phrases(const std::string& text, const std::vector<std::string>& phrases) {
  for (const std::string& phrase : phrases)
    EXPECT_NE(text.find(phrase), std::string::npos) << phrase << " in:\n" << text;
}

TEST(Report, HasThePromisedFields) {
  const Json json = json_of(report_of({launch(scale, 2000)}));
  EXPECT_EQ(json["format"], 1);
  EXPECT_EQ(json["status"], "ok");
  EXPECT_EQ(json["gpu"], "h100");
  EXPECT_EQ(json["config"]["l2.size"], 50 << 20);
  const Json& first = json["launches"][0];
  EXPECT_EQ(first["kernel"], scale);
  EXPECT_EQ(first["grid"], Json({40, 50, 1}));
  EXPECT_EQ(first["ipc"], 2);
  EXPECT_EQ(first["occupancy"]["achieved_pct"], 62.5);
  EXPECT_EQ(first["stalls"]["barrier"], 0);
  EXPECT_EQ(first["counters"]["l1_hit_pct"], 33.3333);
}

TEST(Report, LeavesTimingOutOfAFunctionalRun) {
  const Json json = json_of(report_of({launch(scale, 0)}));
  for (const char* field : {"cycles", "stalls", "counters"}) EXPECT_FALSE(json["launches"][0].contains(field));
  EXPECT_FALSE(json["total"].contains("cycles"));
  EXPECT_EQ(json["launches"][0]["occupancy"]["theoretical_pct"], 75);
}

TEST(Report, MergesPartsAndKeepsTheFirstFailure) {
  exec::Fault fault(exec::Fault::Kind::misaligned, "a message");
  fault.thread = isa::Dim3{3, 0, 0};
  Report part;
  part.add({launch("b", 30)});
  part.note("once");
  part.fail(fault);

  Report whole = report_of({launch("a", 12)});
  whole.merge(Report::from_line(part.to_line()), "bad \xFF name");
  whole.merge(part);
  whole.fail(std::invalid_argument("later"));
  const Json json = json_of(whole);
  EXPECT_EQ(json["total"], Json({{"launches", 3}, {"warp_instructions", 12000}, {"cycles", 72}}));
  EXPECT_EQ(json["launches"][1]["program"], "bad \uFFFD name");
  EXPECT_EQ(json["notes"], Json({"once"}));
  EXPECT_EQ(json["status"], "fault");
  EXPECT_EQ(json["error"]["thread"], Json({3, 0, 0}));
  EXPECT_EQ(whole.exit_status(), 1);
  EXPECT_EQ(to_text(Report::from_line(whole.to_line())), to_text(whole));
  EXPECT_THROW(Report::from_line(R"({"format": 2})"), std::invalid_argument);
}

TEST(Report, NumbersTheProcessesThatMadeItsLaunches) {
  Report part;
  part.add({launch("a", 1), launch("b", 1)});
  Report whole = report_of({});
  for (int run = 0; run < 2; ++run) whole.merge(part, "./same");
  const Json json = json_of(whole);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(json["launches"][i]["process"], i / 2);
}

TEST(Wording, ALongWordHasALineToItself) { EXPECT_EQ(wrapped("abcdefg h i j", 1, 5), " abcdefg\n h i\n j\n"); }

TEST(Text, ExplainsALaunch) {
  expect_phrases(to_text(report_of({launch(scale, 2000)})),
                 {"void ns::scale<4>(float*)", "40 x 50 blocks of 256 threads on h100", "2,000 cycles = 1.00 us",
                  "24.0 of 32 lanes active; IPC 2.00", "62.5% achieved, 75.0% possible", "limited by shared memory",
                  "long_scoreboard    ███████████████       75.0%  waiting for global", "L1 33.3%\n",
                  "DRAM 500.0 GB/s (25.0% of peak)", "vector_add.cu:8  50.0%  long_scoreboard    if (i < n) c[i]"});
}

TEST(Text, FitsAScreenHoweverManyLaunchesThereAre) {
  std::vector<stats::LaunchRecord> launches;
  for (int i = 0; i < 200; ++i) launches.push_back(launch("kernel" + std::to_string(i % 20), 1000 + i));
  const std::string text = to_text(report_of(launches));
  expect_phrases(text, {"The heaviest is launch 199", "and 14 lighter kernels", "219,900"});
  const std::vector<std::string> lines = config::split(text, '\n');
  EXPECT_TRUE(lines[1].starts_with("kernel19 "));
  EXPECT_LE(lines.size(), 40);
}

TEST(Text, GivesNoShareToALaunchThatWasNotTimed) {
  Report report = report_of({launch("a", 0), launch("b", 1000)});
  expect_phrases(to_text(report), {"1      -         4,000    not timed", "1 100.0%         4,000        1,000"});
  Requirement("cycles>0", config::Config::load("h100"), true).test(report);
  EXPECT_EQ(report.failure(), "");
}

TEST(Text, HasColourOnlyIfAskedFor) {
  const Report report = report_of({launch(scale, 2000)});
  EXPECT_EQ(to_text(report).find('\x1b'), std::string::npos);
  expect_phrases(to_text(report, {.coloured = true}), {"\x1b[1mvoid ns::scale<4>(float*)\x1b[0m"});
}

TEST(KernelName, MayBeTypedInSeveralWays) {
  for (const char* typed :
       {"scale", "scale<4>", "ns::scale", "ns::scale<4>(float *)", "void ns::scale<4>(float*)", scale.c_str()}) {
    EXPECT_TRUE(names_kernel(typed, scale)) << typed;
  }
  for (const char* typed : {"cale", "scale<8>", "ns", "s::scale"}) EXPECT_FALSE(names_kernel(typed, scale)) << typed;
  EXPECT_EQ(short_name("f"), "f");
}

TEST(Requirement, MustHoldForEveryLaunchThatItAppliesTo) {
  const std::pair<std::string, std::string> cases[] = {
      {"cycles<=2000", ""},
      {"cycles != 7", ""},
      {"total.cycles==3000", ""},
      {"l1_hit_pct>33", ""},
      {"grid.1>=50", ""},
      {"occupancy.limiter=shared_memory", ""},
      {"ns::scale<4>:cycles>1000", ""},
      {"cycles<2000", "it is 2000 in launch 1, ns::scale<4>"},
      {"ipc>9", "it is 4 in launch 0, a; 2 of 2 launches fail"},
      {"code!=ptx", R"(it is "ptx" in launch 0, a; 2 of 2 launches fail)"},
      {"absent:cycles>0", "there was no such launch"},
  };
  for (const auto& [text, failure] : cases) {
    Report report = report_of({launch("a", 1000), launch(scale, 2000)});
    Requirement(text, config::Config::load("h100"), true).test(report);
    EXPECT_EQ(report.failure(), failure.empty() ? "" : "--require '" + text + "': " + failure);
    EXPECT_EQ(report.exit_status(), failure.empty() ? 0 : 1);
  }
}

TEST(Requirement, IsCheckedBeforeTheRun) {
  const config::Config config = config::Config::load("h100");
  for (const char* text :
       {"cycles", "cycles=<9", "cycles<", "<9", "cycels<9", "cycles<9,000", "code<ptx", "a:total.cycles<9"}) {
    EXPECT_THROW(Requirement(text, config, true), std::invalid_argument) << text;
  }
  EXPECT_THROW(Requirement("cycles<9", config, false), std::invalid_argument);
}

}  // namespace
}  // namespace warpsim::report
