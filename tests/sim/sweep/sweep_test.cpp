// `warpsim sweep`, as a user runs it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <map>
#include <thread>

#include "isa/binary/tools.h"
#include "sim/sweep/axis.h"
#include "sim/sweep/child.h"
#include "sim/sweep/csv.h"
#include "sim/sweep/result.h"
#include "tests/sim/cli/command_line.h"

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Row = std::map<std::string, std::string>;

const std::string vec_add =
    " examples/vec_add.ptx --grid 4 --block 256 --arg f32x1000=iota --arg f32x1000=0.5 --arg f32x1000=0 --arg i32=";

bool has(const std::string& text, const std::string& phrase) { return text.find(phrase) != std::string::npos; }

TEST(Axis, TakesListsAndRanges) {
  const std::map<std::string, Words> cases{{"gto, lrr", {"gto", "lrr"}},
                                           {"1..3,8", {"1", "2", "3", "8"}},
                                           {"8..30:8", {"8", "16", "24"}},
                                           {"0.1..0.3:0.1", {"0.1", "0.2", "0.3"}},
                                           {"512KB..2 MiB:x2", {"512KiB", "1MiB", "2MiB"}},
                                           {"[0, 8],[16]", {"0, 8", "16"}},
                                           {"../a.toml", {"../a.toml"}}};
  for (const auto& [text, values] : cases) EXPECT_EQ(Axis::of({"", "key", text}).values, values);
  for (const char* text : {"", "1,,2", "1,1", "4..1", "1..4:0", "0..4:x2", "1KiB..4KiB", "1..1e9"})
    EXPECT_THROW(Axis::of({"", "key", text}), std::invalid_argument) << text;
}

TEST(Csv, KeepsTextAsText) {
  EXPECT_EQ(csv_line({"a,b", "say \"x\"", "=1+1", " @x", "-1.5", "two\nlines", ""}),
            "\"a,b\",\"say \"\"x\"\"\",'=1+1,' @x,-1.5,two lines,\n");
  EXPECT_EQ(csv_line({"é\xff"}), "é\uFFFD\n");
}

// Version 0.2.0 saved it, for examples/reduction.toml, which launches twice and loads each of 65,792 words once.
TEST(Result, OneOfTheFirstFormatStillOpens) {
  const std::string point = "tests/sim/sweep/format_1";
  const Result result = load_result(point).value();
  EXPECT_TRUE(result.ok() && result.stands({}));
  EXPECT_EQ(result.total("launches"), 2);
  EXPECT_EQ(result.total("global_load_sectors"), 65792 * 4 / 32);
  EXPECT_EQ(std::ranges::count(load_rows(point), '\n'), 2);
}

class Sweeps : public cli::CommandLine {
 protected:
  [[nodiscard]] std::vector<Row> rows(const std::string& name) const {
    std::vector<Words> lines;
    for (const std::string& line : config::split(config::trim(read(name)), '\n')) {
      Words& cells = lines.emplace_back(1);
      bool quoted = false;
      for (const char letter : line) {
        quoted ^= letter == '"';
        if (letter == ',' && !quoted) {
          cells.emplace_back();
        } else {
          cells.back() += letter;
        }
      }
    }
    std::vector<Row> all(lines.size() - 1);
    for (size_t row = 0; row < all.size(); ++row) {
      EXPECT_EQ(lines[row + 1].size(), lines[0].size());
      for (size_t i = 0; i < lines[0].size(); ++i) all[row][lines[0][i]] = lines[row + 1].at(i);
    }
    return all;
  }

  [[nodiscard]] Words column(const std::string& name, const std::string& key) const {
    Words cells;
    for (const Row& row : rows(name)) cells.push_back(row.at(key));
    return cells;
  }

  // How many points the sweep had to simulate.
  [[nodiscard]] int simulated(const std::string& line) const {
    const Outcome outcome = warpsim(line);
    EXPECT_EQ(outcome.status, 0) << line << outcome.err;
    const size_t at = outcome.err.rfind("Simulating ");
    return at == std::string::npos ? 0 : std::stoi(outcome.err.substr(at + 11));
  }

  // A program, as far as a sweep can tell, which needs no compiler: it runs `commands` and then reports a launch.
  void write_program(const std::string& commands) const {
    const Outcome report = warpsim("run --quiet --json -" + vec_add + "1000");
    std::string line = report.out;
    std::erase(line, '\n');
    folder.write("launch", "program\n" + line + "\n");
    folder.write("work/program",
                 fmt::format("#!/bin/sh\n{}\ncp '{}' \"$WARPSIM_SESSION/1.log\"\n", commands, folder.path("launch")));
    fs::permissions(folder.path("work/program"), fs::perms::owner_all);
  }

  [[nodiscard]] size_t count_files(const std::string& under, const std::string& name) const {
    std::error_code absent;
    return std::ranges::count_if(fs::directory_iterator(folder.path(under), absent),
                                 [&](const auto& point) { return fs::exists(point.path() / name); });
  }

  // Starts a sweep, and kills it once a point has written "gate.reached".
  void kill_at_gate(const std::string& line) const {
    const pid_t child = start_command(config::split(WARPSIM_PROGRAM " " + line, ' '), [] {});
    while (!fs::exists(folder.path("gate.reached"))) {
      ASSERT_EQ(waitpid(child, nullptr, WNOHANG), 0);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }

  void SetUp() override { fs::create_directories(folder.path("work/data")); }
};

TEST_F(Sweeps, EachRowIsWhatARunReports) {
  expect("sweep --vary sm.count=1,4 --vary l2.size=25MiB,50MiB --csv @a.csv examples/reduction.toml", 0, {"speed-up"});
  const std::vector<Row> all = rows("a.csv");
  ASSERT_EQ(all.size(), 8);
  EXPECT_EQ(column("a.csv", "launch"), (Words{"0", "1", "0", "1", "0", "1", "0", "1"}));
  EXPECT_EQ(all[2].at("sm.count") + all[2].at("l2.size"), "150MiB");
  for (const Row& row : all) {
    const Outcome run =
        warpsim(fmt::format("run examples/reduction.toml --quiet --json - --set sm.count={} --set l2.size={}",
                            row.at("sm.count"), row.at("l2.size")));
    for (const char* key : {"cycles", "dram_read_bytes", "l1_hit_pct"})
      EXPECT_TRUE(has(run.out, fmt::format("\"{}\":{},", key, row.at(key)))) << key;
    EXPECT_TRUE(has(run.out, row.at("kernel")));
  }
}

TEST_F(Sweeps, TotalsSpeedUpsAndMeansFollowFromTheRows) {
  expect(
      "sweep --vary sm.count=1,2,4 --baseline sm.count=2 --csv @a.csv --totals @t.csv --html @a.html --plot l2_hit_pct "
      "examples/reduction.toml examples/constant_filter.toml",
      0, {"geometric mean", "are over sm.count=2"});
  std::map<std::string, double> cycles;
  for (const Row& row : rows("a.csv")) cycles[row.at("workload") + row.at("sm.count")] += std::stod(row.at("cycles"));
  const auto speedup = [&](const std::string& workload, const Row& row) {
    return cycles.at(workload + "2") / cycles.at(workload + row.at("sm.count"));
  };
  ASSERT_EQ(rows("t.csv").size(), 9);
  for (const Row& row : rows("t.csv")) {
    const bool is_mean = row.at("workload") == "geometric mean";
    EXPECT_NEAR(std::stod(row.at("speedup")),
                is_mean ? std::sqrt(speedup("reduction", row) * speedup("constant_filter", row))
                        : speedup(row.at("workload"), row),
                1e-5);
    if (!is_mean) {
      EXPECT_EQ(std::stod(row.at("cycles")), cycles.at(row.at("workload") + row.at("sm.count")));
    }
  }
  for (const char* plot : {"speedup-by-workload", "speedup-by-sm_count", "l2_hit_pct-by-workload"}) {
    const std::string svg = read(fmt::format("a.sweep/plots/{}.svg", plot));
    EXPECT_TRUE(has(read("a.html"), svg) && has(svg, "constant_filter") && !has(svg, "nan")) << plot;
  }
}

TEST_F(Sweeps, BlocksAreResizedOverTheSameThreads) {
  expect("sweep --vary block=64,96 --csv @a.csv" + vec_add + "1000", 0);
  EXPECT_EQ(column("a.csv", "grid_x"), (Words{"16", "11"}));
  expect("sweep --vary block=16,32 --csv @b.csv traces/samples/5-reverse_grid.capture", 0);
  EXPECT_EQ(column("b.csv", "grid_x"), (Words{"4", "2"}));

  // OpenCL's names for the shapes are the same keys.
  const std::string kernel = " examples/vec_add.ptx --arg f32x1=0 --arg f32x1=0 --arg f32x1=0 --arg i32=1";
  for (const char* shapes : {"block=64,128 --global 1024 --local 256", "local=64,128 --grid 4 --block 256",
                             "grid=16,8 --global 64 --local 64", "global=1024,512 --grid 1 --block 64"}) {
    expect(fmt::format("sweep --csv @c.csv --vary {}{}", shapes, kernel), 0);
    EXPECT_EQ(column("c.csv", "grid_x"), (Words{"16", "8"})) << shapes;
  }
}

TEST_F(Sweeps, AFailedPointIsRecordedAndTheRestGoOn) {
  expect("sweep --vary n=1000,1024,8 --csv @a.csv" + vec_add + "{n}", 1, {"n=1024", "out of bounds"});
  EXPECT_EQ(column("a.csv", "status"), (Words{"ok", "fault", "ok"}));
  EXPECT_EQ(rows("a.csv")[1].at("cycles"), "");
  write_program("[ $1 = 0 ] || exit $1");
  expect("sweep --vary exit=3,0 --csv @b.csv -- @work/program {exit}", 1, {"exited with status 3"});
  EXPECT_EQ(column("b.csv", "status"), (Words{"program_failed", "ok"}));
}

TEST_F(Sweeps, BadInputIsRefusedBeforeAnythingRuns) {
  folder.write("typo.toml", "[workloads.a]\ncomand = 'x'\n");
  folder.write("shell.toml", "[workloads.a]\ncommand = './x < y'\n");
  folder.write("data.csv", "1\n");
  folder.write("loop.toml", "suite = 'loop.toml'\n");
  const std::map<std::string, std::string> cases{
      {"--vary l2.sise=1MiB examples/reduction.toml", "did you mean 'l2.size'"},
      {"--vary sm.count=1,2 --set sm.count=4 examples/reduction.toml", "sm.count is both set and varied"},
      {"--vary sm.count=4,0 examples/reduction.toml", "sm.count must be"},
      {"--vary sm.count=1:4 examples/reduction.toml", "a range is written"},
      {"--vary code=ptx,machine examples/reduction.toml", "one code route"},
      {"--vary gpu=h100,h101 examples/reduction.toml", "neither a file nor a preset"},
      {"--vary sm.count=1..1000 --vary l2.hit_latency=100..300 examples/reduction.toml", "at most 100,000 points"},
      {"--vary sm.count=1,2 --baseline sm.count=3 examples/reduction.toml", "must be one of 1, 2"},
      {"--vary sm.count=1,2 --plot cycle examples/reduction.toml", "did you mean 'cycles'"},
      {"--vary sm.count=1,2 --totals examples/reduction.ptx examples/reduction.toml", "would overwrite"},
      {"--vary sm.count=1,2 --html @no/a.html examples/reduction.toml", "cannot write"},
      {"--totals @data.csv -- cat @data.csv", "would overwrite"},
      {"--grid 4 -- true", "is for a kernel's file"},
      {"--vary block=32,64 -- true", "chooses its own block"},
      {"--vary sm.count=1,2 -- ./absent", "no such program"},
      {"@typo.toml", "typo.toml:2: unknown key 'comand'"},
      {"@shell.toml", "no shell"},
      {"@loop.toml", "name each other"}};
  for (const auto& [line, phrase] : cases) expect("sweep --csv @a.csv " + line, 2, {phrase});
  EXPECT_FALSE(fs::exists(folder.path("a.sweep")));
}

TEST_F(Sweeps, PointsRunAgainOnlyWhenSomethingThatAffectsThemChanges) {
  write_program("cat $1 data/table.txt >/dev/null || exit");
  for (const char* name : {"argument", "data/table.txt", "listed", "stdin", "notes.txt"})
    folder.write(std::string("work/") + name, "1");
  folder.write("gpu.toml", "sm.count = 2\n");
  folder.write("study.toml", R"(set.gpu = "gpu.toml"
vary.l2.size = "25MiB,50MiB"
workloads.w = { command = "./program ../work/argument", folder = "work", input = "stdin", reads = "listed" })");
  const std::string sweep = "sweep @study.toml --csv @a.csv";
  EXPECT_EQ(simulated(sweep), 2);
  EXPECT_EQ(simulated(sweep + " --vary l2.size=25600KiB,10MiB"), 1);
  folder.write("work/notes.txt", "2");
  folder.write("work/argument", "1");
  EXPECT_EQ(simulated(sweep), 0);
  for (const char* name :
       {"work/argument", "work/data/table.txt", "work/listed", "work/stdin", "work/program", "gpu.toml"}) {
    folder.write(name, read(name) + (name[0] == 'g' ? "l2.hit_latency = 40\n" : "\n"));
    EXPECT_EQ(simulated(sweep), 2) << name;
  }
  EXPECT_EQ(simulated(sweep + " --cold-caches"), 2);
  EXPECT_EQ(simulated(sweep + " --fresh"), 2);
  for (const auto& point : fs::directory_iterator(folder.path("a.sweep/points")))
    std::ofstream(point.path() / "rows.csv") << "damage";
  EXPECT_EQ(simulated(sweep), 2);
}

TEST_F(Sweeps, InputsThatNobodyListedCountToo) {
  write_program("read line && cat size data/part$PART >/dev/null && echo $line >data/out || exit");
  for (const char* name : {"size", "data/part1", "data/part2", "answers", "unread"})
    folder.write(std::string("work/") + name, "1\n");
  const auto simulates = [&](const std::string& variables) {
    const Outcome outcome =
        run_program({"sh", "-c", "cd \"$1\" && " + variables + " \"$0\" sweep --csv a.csv -- ./program <answers",
                     WARPSIM_PROGRAM, folder.path("work")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return has(outcome.err, "Simulating");
  };
  EXPECT_TRUE(simulates("PART=1"));
  folder.write("work/unread", "2\n");
  folder.write("work/data/out", "2\n");
  EXPECT_FALSE(simulates("PART=1 UNREAD=1"));
  EXPECT_TRUE(simulates("PART=2"));

  for (const char* name : {"work/answers", "work/size", "work/data/part2"}) {
    folder.write(name, "22\n");
    EXPECT_TRUE(simulates("PART=2")) << name;
  }
}

TEST_F(Sweeps, WhateverAProgramOrItsChildrenLookAtCounts) {
  // No path is in the program's own text: they are in a script that it runs.
  write_program("sh steps || exit");
  fs::create_directories(folder.path("work/data/deep/er"));
  fs::create_directories(folder.path("far/list"));
  for (const char* name : {"work/data/deep/er/in", "far/in", "far/first", "far/other", "above"})
    folder.write(name, "1");
  fs::create_symlink("first", folder.path("far/link"));
  folder.write("work/steps", fmt::format(R"(cat data/deep/er/in ../above '{0}/link' && ls '{0}/list' || exit
[ -e '{0}/flag' ]; echo $STEP_SIZE >'{0}/out'; echo >scratch; cat scratch; cd '{0}' && cat in)",
                                         folder.path("far")));
  folder.write("study.toml", "workloads.w = { command = './program', folder = 'work' }");
  const std::string sweep = "sweep @study.toml --csv @far/list/a.csv";
  EXPECT_EQ(simulated(sweep), 1);
  folder.write("far/other", "22");
  EXPECT_EQ(simulated(sweep), 0);
  for (const char* name : {"work/data/deep/er/in", "far/in", "above", "far/flag", "far/list/new"}) {
    folder.write(name, "22");
    EXPECT_EQ(simulated(sweep), 1) << name;
  }
  fs::remove(folder.path("far/link"));
  fs::create_symlink("other", folder.path("far/link"));
  EXPECT_EQ(simulated(sweep), 1);
  EXPECT_EQ(simulated(sweep), 0);
  const Outcome outcome = run_program({"env", "STEP_SIZE=2", WARPSIM_PROGRAM, "sweep", folder.path("study.toml"),
                                       "--csv", folder.path("far/list/a.csv")});
  EXPECT_TRUE(has(outcome.err, "Simulating"));
}

TEST_F(Sweeps, APointWhoseInputChangedAsItRanIsNotUsedAgain) {
  folder.write("count", "");
  write_program(fmt::format("cat '{0}' && echo >>'{0}'", folder.path("count")));
  for (int run = 0; run < 2; ++run) EXPECT_EQ(simulated("sweep --csv @a.csv -- @work/program"), 1);
}

TEST_F(Sweeps, AnotherBuildOfWarpsimSharesNoResults) {
  const std::string copy = folder.path("warpsim");
  fs::copy_file(WARPSIM_PROGRAM, copy);
  const Words sweep{copy, "sweep", "--csv", folder.path("a.csv"), "examples/reduction.toml"};
  EXPECT_TRUE(has(run_program(sweep).err, "Simulating"));
  EXPECT_FALSE(has(run_program(sweep).err, "Simulating"));
  std::ofstream(copy, std::ios::app) << "more";
  EXPECT_TRUE(has(run_program(sweep).err, "Simulating"));
}

TEST_F(Sweeps, EachPointWritesInAFolderOfItsOwn) {
  write_program("cat \"$1\" - >>out && echo $SM >results/new");
  folder.write("above", "above ");
  folder.write("work/out", "old ");
  folder.write("work/stdin", "stdin");
  fs::create_directory(folder.path("work/results"));
  folder.write("study.toml",
               "\xef\xbb\xbfvary.sm.count = [1, 2]\r\n[workloads.'=<b>é']\r\ncommand = ['./program', '../above', "
               "'results']\r\nfolder = 'work'\r\ninput = 'stdin'\r\nenvironment.SM = '{sm.count}'\r\n");
  expect("sweep @study.toml --csv @a.csv --html @a.html", 0);
  std::set<std::string> written;
  for (const auto& entry : fs::recursive_directory_iterator(folder.path("a.sweep/points"))) {
    if (has(entry.path(), "/files/") && !entry.is_directory()) written.insert(config::read_file(entry.path()));
  }
  EXPECT_EQ(written, (std::set<std::string>{"old above stdin", "1\n", "2\n"}));
  EXPECT_EQ(read("work/out"), "old ");
  EXPECT_TRUE(fs::is_empty(folder.path("work/results")));
  EXPECT_EQ(rows("a.csv")[0].at("workload"), "'=<b>é");
  EXPECT_FALSE(has(read("a.html"), "<b>é"));
}

TEST_F(Sweeps, ANameThatIsNotUtf8SpoilsNoOutput) {
  for (const char* name : {"a\xff<.isa", "b.isa"}) folder.write(name, ".kernel k()\nexit\n");
  expect("sweep @a\xff<.isa @b.isa --grid 1 --block 1 --vary sm.count=1,2 --folder @s", 0);
  for (const char* name : {"launches.csv", "totals.csv", "sweep.json", "plots.html", "plots/speedup-by-workload.svg"}) {
    const std::string text = read(std::string("s/") + name);
    EXPECT_TRUE(has(text, "a\uFFFD") && !has(text, "\xff")) << name;
  }
}

TEST_F(Sweeps, OneKilledMidwayResumesToTheSameCsv) {
  // While the gate is there, the third point waits to be killed.
  write_program(
      fmt::format("if [ $1 = 3 ] && [ -e '{0}' ]; then echo >'{0}.reached'; exec sleep 600; fi", folder.path("gate")));
  const auto sweep = [&](const std::string& csv) {
    return fmt::format("sweep --jobs 1 --vary sm.count=1..5 --csv {} -- {} {{sm.count}}", folder.path(csv),
                       folder.path("work/program"));
  };
  EXPECT_EQ(simulated(sweep("whole.csv")), 5);
  folder.write("gate", "");
  kill_at_gate(sweep("resumed.csv"));
  EXPECT_FALSE(fs::exists(folder.path("resumed.csv")));
  fs::remove(folder.path("gate"));
  EXPECT_EQ(simulated(sweep("resumed.csv")), 3);
  EXPECT_EQ(read("resumed.csv"), read("whole.csv"));
}

TEST_F(Sweeps, AProgramThatEndsEarlyButWellWhenItIsStoppedLeavesNoResult) {
  write_program(fmt::format("trap 'rm {0}' TERM; echo >'{0}.reached'; while [ -e '{0}' ]; do sleep 0.02; done",
                            folder.path("gate")));
  folder.write("gate", "");
  const std::string sweep = fmt::format("sweep --csv {} -- {}", folder.path("a.csv"), folder.path("work/program"));
  kill_at_gate(sweep);
  EXPECT_EQ(simulated(sweep), 1);
  EXPECT_EQ(simulated(sweep), 0);
}

TEST_F(Sweeps, SlurmGivesTheSameCsv) {
  const std::string name = "it's $(a) 100%a; b";
  const Words sweep = config::split("sweep --vary sm.count=1..3 --vary n=1000,1024" + vec_add + "{n}", ' ');
  Words argv{"env", "MAX_ARRAY_SIZE=2", "scripts/with-slurm", WARPSIM_PROGRAM};
  argv.insert(argv.end(), sweep.begin(), sweep.end());
  argv.insert(argv.end(), {"--slurm", "--sbatch=--time=5", "--csv", folder.path(name + ".csv")});
  const Outcome outcome = run_program(argv);
  if (outcome.status == 77) GTEST_SKIP() << outcome.err;
  ASSERT_TRUE(has(outcome.err, "an array of 2")) << outcome.err;
  expect(fmt::format("{} --csv @local.csv", fmt::join(sweep, " ")), outcome.status);
  EXPECT_EQ(read(name + ".csv"), read("local.csv"));
  EXPECT_EQ(column("local.csv", "status"), (Words{"ok", "fault", "ok", "fault", "ok", "fault"}));
}

TEST_F(Sweeps, OneCodeRouteIsHeldThroughout) {
  const std::string capture = " traces/samples/0-walk_list.capture";
  expect("sweep --csv @a.csv" + capture, 0, {"Code: machine."});
  expect("sweep --csv @a.csv examples/constant_filter.toml" + capture, 0, {"Code: ptx, since"});
  EXPECT_EQ(column("a.csv", "code"), (Words{"ptx", "ptx"}));
  EXPECT_EQ(simulated("sweep --csv @a.csv examples/constant_filter.toml" + capture), 0);
}

TEST_F(Sweeps, ASourceDependsOnWhatItsFlagsLink) {
  for (const char* name : {"k.cu", "work/libused.a", "work/libunused.a"}) folder.write(name, "");
  EXPECT_EQ(source_files(folder.path("k.cu"), {}, {"-Lwork", "-lused"}, folder.path(""), {}),
            (Paths{folder.path("k.cu"), folder.path("work/libused.a")}));
}

TEST_F(Sweeps, ASourceIsCompiledOnceForEachDefinitionAndAgainWhenAHeaderChanges) {
  if (!isa::binary::find_tool("nvcc")) GTEST_SKIP() << "needs nvcc";
  folder.write("work/inner.h", "#define MORE 0\n");
  folder.write("outer.h", "#include <inner.h>\n");
  folder.write(
      "k.cu",
      "#include \"outer.h\"\n__global__ void k(volatile int* x) { for (int i = 0; i < N + MORE; ++i) x[0] = i; }\n");
  const std::string sweep =
      "sweep @k.cu -I @work --code ptx --grid 1 --block 1 --arg i32x1=0 --vary sm.count=1,2 --csv @a.csv --vary "
      "define.N=3";
  expect(sweep + ",oops", 1, {"oops"});
  EXPECT_EQ(column("a.csv", "global_store_sectors"), (Words{"3", "", "3", ""}));
  EXPECT_EQ(count_files("a.sweep/builds", "log"), 2);
  EXPECT_EQ(simulated(sweep), 0);
  folder.write("work/inner.h", "#define MORE 4\n");
  EXPECT_EQ(simulated(sweep), 2);
  EXPECT_EQ(column("a.csv", "global_store_sectors"), (Words{"7", "7"}));
}

TEST_F(Sweeps, TheWorkedStudiesRun) {
  for (const auto& entry : fs::directory_iterator("benchmarks/tuned")) {
    if (entry.path().extension() != ".cu") continue;
    EXPECT_TRUE(has(config::read_file("examples/studies/suite.toml"), entry.path().string() + " ")) << entry.path();
  }
  if (!isa::binary::find_tool("nvcc")) GTEST_SKIP() << "needs nvcc";
  const std::string sweep = "sweep --folder @studies examples/studies/";
  EXPECT_EQ(simulated(sweep + "policies.toml --only stencil_2d"), 4);
  EXPECT_EQ(simulated(sweep + "bandwidth.toml --only stencil_2d"), 5);
  EXPECT_EQ(count_files("studies/builds", "log"), 1);
  EXPECT_EQ(simulated(sweep + "tiles.toml --set define.TILE=32 --gpu a100"), 1);
}

}  // namespace
}  // namespace warpsim::sweep
