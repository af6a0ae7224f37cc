// Runs the buggy programs and their correct twins, by both routes, timed and not. programs/cases.h explains them.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "tests/run_program.h"

namespace warpsim {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

struct Expectation {
  std::string program;
  std::string place;  // "/file:line:"
  std::string source;
  std::string kind;
  std::string words;
};

// A mark outside a case's own body belongs to the next case.
std::vector<Expectation> expectations_in(const std::string& file) {
  std::vector<Expectation> all;
  std::istringstream lines(config::read_file("tests/sim/checks/programs/" + file));
  std::string program;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    if (line.starts_with("TWINS(") || line.starts_with("HOST_TWINS(")) {
      program = line.substr(line.find('(') + 1, line.find(')') - line.find('(') - 1);
      for (Expectation& earlier : all) earlier.program = earlier.program.empty() ? program : earlier.program;
    }
    if (const size_t mark = line.find("// <- "); mark != std::string::npos) {
      const size_t colon = line.find(": ", mark);
      all.push_back({program, fmt::format("/{}:{}:", file, number), std::string(config::trim(line.substr(0, mark))),
                     line.substr(mark + 6, colon - mark - 6), line.substr(colon + 2)});
    }
    if (line.ends_with('}') && !line.starts_with(' ')) program.clear();
  }
  return all;
}

// The message's own text, as opposed to the source that it quotes, with its mark.
std::string without_quotes(const std::string& message) {
  std::istringstream lines(message);
  std::string text;
  for (std::string line; std::getline(lines, line);) text += line.find(" | ") == 6 ? "" : line + "\n";
  return text;
}

bool meets(const Json& finding, const Expectation& expected) {
  const std::string message = finding.at("message");
  const std::string text = without_quotes(message);
  return finding.at("kind") == expected.kind && text.find(expected.place) != std::string::npos &&
         text.find(expected.words) != std::string::npos && message.find(expected.source) != std::string::npos;
}

class Programs : public testing::TestWithParam<std::tuple<const char*, bool>> {
 protected:
  void SetUp() override {
    if (access(CASES_PROGRAM, X_OK) != 0) GTEST_SKIP() << "nvcc is not installed";
  }

  static Json run(Words options, const Words& arguments, int status) {
    const ScratchFolder folder;
    const std::string path = folder.write("report.json", "");
    const auto [code, functional] = GetParam();
    if (functional) options.emplace_back("--functional");
    options.insert(options.begin(),
                   {WARPSIM_PROGRAM, "exec", "--quiet", "--threads", "1", "--code", code, "--json", path});
    options.insert(options.end(), {"--", CASES_PROGRAM});
    options.insert(options.end(), arguments.begin(), arguments.end());
    const Outcome outcome = run_program(options);
    EXPECT_EQ(outcome.status, status) << arguments.back() << "\n" << outcome.err;
    return Json::parse(config::read_file(path));
  }
};

INSTANTIATE_TEST_SUITE_P(Ways, Programs, testing::Combine(testing::Values("machine", "ptx"), testing::Bool()),
                         [](const auto& way) {
                           return fmt::format("{}_{}", get<0>(way.param), get<1>(way.param) ? "functional" : "timed");
                         });

TEST_P(Programs, CorrectOnesStaySilent) {
  EXPECT_EQ(run({"--check", "--check-leaks"}, {"correct"}, 0).at("findings"), Json::array());
}

TEST_P(Programs, EachFindingIsNamedByKindAndLine) {
  for (const char* file : {"races.cuh", "unset.cuh", "masks.cuh"}) {
    const std::vector<Expectation> expectations = expectations_in(file);
    std::set<std::string> programs;
    for (const Expectation& expected : expectations) programs.insert(expected.program);
    Words arguments{"buggy"};
    arguments.insert(arguments.end(), programs.begin(), programs.end());
    const Json findings = run({"--check", "--check-leaks"}, arguments, 1).at("findings");
    for (const Expectation& expected : expectations) {
      EXPECT_TRUE(std::ranges::any_of(findings, [&](const Json& finding) { return meets(finding, expected); }))
          << expected.program << " at " << expected.place;
    }
    for (const Json& finding : findings) {
      EXPECT_TRUE(finding.value("file", "").ends_with(file)) << finding.at("message").get<std::string>();
      EXPECT_EQ(finding.at("kind") == "data_race", file == std::string("races.cuh"))
          << finding.at("message").get<std::string>();
    }
  }
}

TEST_P(Programs, EachFaultIsNamedByKindAndLine) {
  for (const Expectation& expected : expectations_in("faults.cuh")) {
    const Json error = run({}, {"buggy", expected.program}, 1).value("error", Json{{"kind", ""}, {"message", ""}});
    EXPECT_TRUE(meets(error, expected)) << expected.program << "\n" << error.at("message").get<std::string>();
  }
}

TEST_P(Programs, AFindingCountsEveryThreadOfEveryLaunch) {
  const Json report = run({"--check"}, {"buggy", "copy_of_unset_global", "copy_of_unset_global"}, 1);
  EXPECT_EQ(report.at("status"), "check_failed");
  ASSERT_EQ(report.at("findings").size(), 1);
  EXPECT_EQ(report.at("findings").at(0).at("count"), 2 * 2 * 64);
}

TEST_P(Programs, OptionsChooseWhatFails) {
  run({}, {"buggy", "missing_barrier", "leaks"}, 0);
  run({"--check"}, {"buggy", "leaks"}, 0);
  run({"--allow-divergent-barriers"}, {"buggy", "a_barrier_on_each_side"}, 0);
}

// These need no compiler.
Outcome run_isa(const std::string& code, const std::string& options, const std::string& before = "") {
  const ScratchFolder folder;
  const std::string file = folder.write("test.isa", ".kernel test(u64 data)\n" + code + "\nexit\n");
  return run_program(
      {"sh", "-c", before + R"(exec "$0" run "$1" --quiet --threads 1 )" + options, WARPSIM_PROGRAM, file});
}

TEST(Registers, OneThatNothingWroteIsUnset) {
  const std::string code = "add.f32 r4, r4, 1.0\n mov.b64 r2:3, data\n st.global.b32 [r2:3], r4";
  const std::string options = "--check --grid 1 --block 1 --arg f32x1=0";
  EXPECT_NE(run_isa(code, options).err.find("test.isa:2: unset value"), std::string::npos);
  EXPECT_EQ(run_isa("mov.b32 r4, 0\n" + code, options).status, 0);
}

TEST(Spins, BlocksThatWaitForOneThatCannotStartAreStuck) {
  const std::string code = R"(mov.b64 r2:3, data
    atom.global.add.u32 rz, [r2:3], 1
    wait: yield
    ld.global.volatile.b32 r4, [r2:3]
    setp.lt.u32 p0, r4, 33
    @p0 bra wait)";
  for (const std::string mode : {"", " --functional"}) {
    const std::string options = "--grid 33 --block 1 --arg u32x1=0" + mode;
    EXPECT_EQ(run_isa(code, options + " --set sm.count=2").status, 0);
    const Outcome outcome = run_isa(code, options + " --set sm.count=1");
    EXPECT_NE(outcome.err.find("test.isa:5: stuck"), std::string::npos) << outcome.err;
    EXPECT_NE(outcome.err.find("32 in all, of a grid of 33"), std::string::npos) << outcome.err;
  }
}

// The count is raised before an inner loop and tested after it, so for a while nothing seems to depend on it.
TEST(Spins, NestedLoopsThatGetSomewhereAreNot) {
  const std::string code = R"(mov.b32 r4, 0
    outer: add.u32 r4, r4, 1
    mov.b32 r5, 0
    inner: add.u32 r5, r5, 1
    setp.lt.u32 p0, r5, 3
    @p0 bra inner
    setp.lt.u32 p0, r4, 2000000
    @p0 bra outer)";
  EXPECT_EQ(run_isa(code, "--grid 1 --block 1 --arg u32x1=0 --functional").status, 0);
}

TEST(AsyncCopies, AWaitForBulkStoresIsNoWaitForThem) {
  const auto status_with = [](const std::string& wait) {
    const ScratchFolder folder;
    const std::string path = folder.write("k.ptx", R"(.version 8.0 .target sm_90 .address_size 64
      .shared .align 16 .b32 tile[4];
      .entry k(.param .u64 p) { .reg .b64 a; .reg .b32 x; ld.param.u64 a, [p];
        cp.async.ca.shared.global [tile], [a], 4; cp.async.commit_group; cp.async.bulk.commit_group; )" +
                                                       wait + "ld.shared.b32 x, [tile]; st.global.b32 [a], x; }");
    return run_program({WARPSIM_PROGRAM, "run", path, "--check", "--grid=1", "--block=1", "--arg=u32x1=0"}).status;
  };
  EXPECT_EQ(status_with("cp.async.bulk.wait_group 0;"), 1);
  EXPECT_EQ(status_with("cp.async.wait_group 0;"), 0);
}

TEST(AddressCap, ASmallKernelRunsAndALargeBufferIsRefused) {
  const std::string cap = "ulimit -v 2097152; ";
  EXPECT_EQ(run_isa("nop", "--check --grid 4000 --block 256 --arg u32x1000000=0", cap).status, 0);
  const Outcome outcome = run_isa("nop", "--grid 1 --block 1 --arg u32x1000000000=0", cap);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.err.find("Raise `ulimit -v`"), std::string::npos) << outcome.err;
}

}  // namespace
}  // namespace warpsim
