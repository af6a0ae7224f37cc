// Captures, made and replayed as a user would. Expected results are derived in traces/samples/samples.cu.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

#include "isa/binary/tools.h"
#include "sim/report/document.h"
#include "tests/sim/cli/command_line.h"
#include "traces/capture/file.h"

namespace warpsim::capture {
namespace {

using report::Json;

struct Sample {
  std::string name;
  std::function<int(int)> result;
};

const std::vector<Sample> samples{{"0-walk_list", [](int i) { return 100 + 2 * (i + 1) + 3 * (i + 2); }},
                                  {"1-fill_heap", [](int i) { return i; }},
                                  {"2-square_heap", [](int i) { return i * i; }},
                                  {"3-blend_texels", [](int i) { return 2 * i + (i % 8 == 7 ? 0 : 1); }},
                                  {"4-add_host_memory", [](int) { return 321; }},
                                  {"5-reverse_grid", [](int i) { return 63 - i; }},
                                  {"6-recurse", [](int i) { return i; }}};

const std::string vec_add =
    "run examples/vec_add.ptx --grid 4 --block 256 --arg f32x1000=iota --arg f32x1000=0.5 --arg f32x1000=0 ";

class Captures : public cli::CommandLine {
 protected:
  // With no toolkit to be found. Returns the report.
  Json replay(const std::string& path, const Sample& sample, const std::string& code) {
    std::vector<int> values(64);
    for (int i = 0; i < 64; ++i) values[i] = sample.result(i);
    const Outcome outcome =
        run_program({"env", "PATH=", "HOME=" + folder.path(""), WARPSIM_PROGRAM, "run", path, "--cold-caches", "--code",
                     code, "--json", "-", "--quiet", fmt::format("--expect=0=i32x64={}", fmt::join(values, ","))});
    EXPECT_EQ(outcome.status, 0) << path << " " << code << "\n" << outcome.err;
    return Json::parse(outcome.out);
  }

  static Json figures_of(Json launch) {
    for (const char* field : {"host", "start_cycle", "stream"}) launch.erase(field);
    return launch;
  }

  static std::string refusal_of(const std::string& bytes) {
    try {
      exec::Environment environment(1U << 30U);
      const Capture capture = from_bytes(bytes);
      restore(capture, program_of(capture, isa::CodeChoice::automatic), environment);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "";
  }
};

TEST_F(Captures, ThoseOfTheFirstFormatStillRunByBothRoutes) {
  for (const Sample& sample : samples) {
    for (const std::string code : {"machine", "ptx"}) {
      const Json report = replay("traces/samples/" + sample.name + ".capture", sample, code);
      EXPECT_EQ(report["launches"][0]["code"], code);
    }
  }
}

// Of examples/vec_add.ptx, adding 0.5 to 0, 1, 2 and so on.
TEST_F(Captures, OneThatVersion02WroteStillRuns) {
  std::vector<double> sums;
  for (int i = 0; i < 20; ++i) sums.push_back(i + 0.5);
  expect(fmt::format("run tests/traces/capture/version_0_2.capture --expect 2=f32x20={}", fmt::join(sums, ",")), 0,
         {"The results are the original's"});
}

TEST_F(Captures, AReplayGivesTheOriginalsResultsAndEveryFigure) {
  const std::optional<std::string> nvcc = isa::binary::find_tool("nvcc");
  if (!nvcc || !isa::binary::find_tool("nvdisasm")) GTEST_SKIP() << "needs nvcc and nvdisasm";
  ASSERT_EQ(run_program(
                {*nvcc, "-arch=sm_90", "-cudart", "shared", "traces/samples/samples.cu", "-o", folder.path("samples")})
                .status,
            0);
  for (const std::string code : {"machine", "ptx"}) {
    expect(
        fmt::format("exec --code {0} --cold-caches --capture 0- --capture-to @{0} --json @all.json -- @samples", code),
        0);
    const Json original = Json::parse(read("all.json"));
    for (size_t launch = 0; launch < samples.size(); ++launch) {
      const std::string path = folder.path(fmt::format("{}/{}.capture", code, samples[launch].name));
      const Json again = replay(path, samples[launch], "auto");
      EXPECT_EQ(Json::diff(figures_of(original["launches"][launch]), figures_of(again["launches"][0])).dump(), "[]")
          << path;
      EXPECT_NE(again["notes"].dump().find("The results are the original's"), std::string::npos) << path;
      replay(path, samples[launch], code == "ptx" ? "machine" : "ptx");
    }
  }
}

TEST_F(Captures, LaunchesAreChosenByNameOrNumber) {
  expect("run examples/reduction.toml --functional --capture 1 --capture-to @one", 0, {"Captured a launch"});
  expect("run @one/1-block_sums.capture", 0, {"launch 1 of a run on h100", "The results are the original's"});
  expect("run examples/reduction.toml --capture block_sums --capture-to @all", 0, {"Captured 2 launches"});
  expect("run examples/reduction.toml --capture block_sums --capture-to @first.CAPTURE", 0, {"only the first launch"});
  expect("run @first.CAPTURE --gpu tiny", 0, {"launch 0 of"});
  expect("run examples/reduction.toml --capture 2 --capture-to @none", 2, {"no launch had that number"});
  expect("run examples/reduction.toml --capture 1,2 --capture-to @some", 0, {"--capture 2: no launch had"});
  expect("run examples/reduction.toml --capture 0 --capture-to @no/such/folder", 2, {"cannot write"});
  expect("run @first.CAPTURE --capture 0 --capture-to @first.CAPTURE", 2, {"would overwrite"});
}

TEST_F(Captures, AReplayTakesWhatARunTakes) {
  expect(vec_add + "--arg i32=1000 --capture 0 --capture-to @add.capture", 0);
  expect("run @add.capture --block 64 --save 2=@sum.npy", 0, {"16 blocks of 64", "The results are the original's"});
  expect("run @add.capture --grid 1", 0, {"The results differ from the original's in 1 of"});
  expect("run @add.capture --check", 0);
  expect("disasm @add.capture", 0, {".route ptx"});
  expect("run @add.capture --arg i32=1", 2, {"a capture describes its own launches"});
  expect("run @add.capture --code machine", 2, {"the capture has no machine code"});
  expect("run traces/samples/0-walk_list.capture --print 0:2", 0, {"108 113"});
}

TEST_F(Captures, ALaunchThatFaultsIsSavedAndFaultsAgain) {
  const Outcome original = warpsim(vec_add + "--arg i32=1024 --quiet --capture 0 --capture-to @bad.capture");
  const Outcome again = warpsim("run @bad.capture");
  EXPECT_EQ(original.status, 1);
  EXPECT_EQ(again.status, 1);
  EXPECT_EQ(again.err, original.err);
}

TEST_F(Captures, NoDamageGoesUnnoticed) {
  const std::string whole = config::read_file("traces/samples/3-blend_texels.capture");
  const std::string meaning = to_bytes(from_bytes(whole));
  for (size_t at = 0; at < whole.size(); at += at < 64 ? 1 : 13) {
    EXPECT_NE(refusal_of(whole.substr(0, at)), "") << at;
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    // A few bits of a zstd frame, such as its window's size, change nothing.
    if (refusal_of(damaged).empty()) {
      EXPECT_EQ(to_bytes(from_bytes(damaged)), meaning) << at;
    }
  }
  std::string later = whole;
  later[24] = 2;
  EXPECT_NE(refusal_of(later).find("of format 2"), std::string::npos);
}

TEST_F(Captures, WhatNoGpuCouldHoldIsRefused) {
  const Capture sound = from_bytes(config::read_file("traces/samples/3-blend_texels.capture"));
  const std::vector<std::pair<std::string, std::function<void(Capture&)>>> cases{
      {"no code", [](Capture& capture) { capture.kernels.clear(); }},
      {"not laid out", [](Capture& capture) { capture.placements.push_back(capture.placements.front()); }},
      {"not laid out", [](Capture& capture) { capture.extents.front().address = 8; }},
      {"do not fit", [](Capture& capture) { capture.placements.front().allocation.size = 1ULL << 40U; }},
      {"impossible shape", [](Capture& capture) { capture.textures.back().value().image.format.channels = 3; }},
      {"holds more", [](Capture& capture) { capture.bytes += 'x'; }}};
  for (const auto& [phrase, spoil] : cases) {
    Capture capture = sound;
    spoil(capture);
    EXPECT_NE(refusal_of(to_bytes(capture)).find(phrase), std::string::npos) << phrase;
  }
}

}  // namespace
}  // namespace warpsim::capture
