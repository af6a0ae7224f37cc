// What a careless user meets: files as other systems save them, absurd sizes, full disks and kernels that never end.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "tests/sim/cli/command_line.h"

namespace warpsim::cli {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

const std::string ptx_head = ".version 8.0\n.target sm_90\n.address_size 64\n";

class Careless : public CommandLine {
 protected:
  // In the scratch folder, with the program as $0.
  [[nodiscard]] Outcome shell(const std::string& script) const {
    return run_program({"bash", "-c", "cd \"$1\"; " + script, WARPSIM_PROGRAM, folder.path("")});
  }
};

// With a byte-order mark, a comment with accents, CRLF, and tabs for spaces.
std::string as_saved_on_windows(const std::string& text, const std::string& comment) {
  std::string saved = "\xEF\xBB\xBF" + comment + " Größe é\r\n";
  for (const char c : text) saved += c == '\n' ? "\r\n" : c == ' ' ? "\t" : std::string(1, c);
  return saved;
}

TEST_F(Careless, FilesFromWindowsGiveTheSameResultsAndCycles) {
  const auto figures = [&](const std::string& kernel, const std::string& gpu) {
    const Outcome outcome =
        warpsim("run --grid 1 --block 32 --arg f32x6=iota --arg f32x6=1 --arg f32x6=0 --arg 6 --print 2",
                {kernel, "--gpu", gpu});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const size_t time = outcome.out.find("Time ");
    return outcome.out.substr(0, outcome.out.find("\n\n")) +
           outcome.out.substr(time, outcome.out.find('\n', time) - time);
  };
  const std::string gpu = folder.write("clean.toml", "[l2]\nsize = \"25 MiB\"\n");
  const std::string saved_gpu = folder.write("ma carte é.TOML", as_saved_on_windows("[l2]\nsize = \"25MB\"", "#"));
  const std::string ptx = "examples/vec_add.ptx";
  const std::string isa = folder.write("clean.isa", warpsim("disasm " + ptx).out);
  EXPECT_EQ(figures(folder.write("mon noyau é.PTX", as_saved_on_windows(config::read_file(ptx), "//")), saved_gpu),
            figures(ptx, gpu));
  EXPECT_EQ(figures(folder.write("mon noyau é.ISA", as_saved_on_windows(config::read_file(isa), "//")), saved_gpu),
            figures(isa, gpu));
}

TEST_F(Careless, WhatPassesALimitIsRefusedUnderACapOnMemory) {
  const std::string deep(100000, '(');
  std::string dotted = "a";
  for (int i = 0; i < 100000; ++i) dotted += ".a";
  folder.write("empty.ptx", ptx_head + ".entry k(.param .u64 p) { ret; }");
  folder.write("deep.ptx", ptx_head + ".entry k() { .reg .b32 a; mov.u32 a, " + deep + "1; }");
  folder.write("dotted.toml", dotted + " = 1");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"disasm deep.ptx", "deep.ptx:4: expressions may be nested at most 64 deep"},
      {"run dotted.toml", "dotted.toml:1: a key has more than 256 parts"},
      {"config --gpu /dev/zero", "/dev/zero: is larger than the limit of 256 MiB"},
      {"run empty.ptx --grid 1 --block 1 --arg f64x1=1e999", "f64 cannot hold 1e999"},
      {"run empty.ptx --grid 3000000000 --block 1 --arg 0", "from 1 to 2147483647"},
      {"run empty.ptx --grid 1 --block 1 --arg u8x900000000000=0", "do not fit"},
      {"run empty.ptx --grid 1 --block 1 --arg u8x9000000000=0", "memory"}};
  for (const auto& [words, message] : cases) {
    const Outcome outcome = shell("ulimit -v 2000000; \"$0\" " + words);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(shell("ulimit -v 2000000; \"$0\" run empty.ptx --grid 999 --block 256 --arg u8x9000=0").status, 0);
}

// The launch file has two launches of block_sums.
TEST_F(Careless, AChoiceOfLaunchesThatMissesIsNamed) {
  const std::string run = "run examples/reduction.toml --gpu tiny ";
  expect(run + "--quiet --time blok_sums", 2,
         {"--time blok_sums: no launch had that kernel; did you mean 'block_sums'?"});
  expect(run + "--time 2-", 2, {"--time 2-: no launch had that number"});
  expect(run + "--time 1 --time other", 0, {"cycles", "--time other: no launch had that kernel."});
  EXPECT_THAT(warpsim(run + "--time 1-9 --time block_sums").out, testing::Not(HasSubstr("no launch had")));
}

TEST_F(Careless, AnOutputThatCannotBeFinishedLeavesTheOldOne) {
  folder.write("k.ptx", ptx_head + ".entry k() { ret; }");
  for (const char* option : {"--json", "--html", "--timeline", "--trace"}) {
    const Outcome outcome =
        shell(fmt::format("\"$0\" run k.ptx --grid 1 --block 1 --quiet {0} old; cp old copy; "
                          "(ulimit -f 1; \"$0\" run k.ptx --grid 99 --block 32 --quiet {0} old) 2>&1 | cat; "
                          "cmp old copy && rm old copy; ls -A",
                          option));
    EXPECT_THAT(outcome.out, HasSubstr("cannot write: File too large")) << option;
    EXPECT_THAT(outcome.out, testing::EndsWith("\nk.ptx\n")) << option;
  }
}

// The trace fits in the temporary folder, but only part of it fits after what the file already holds.
TEST_F(Careless, ARecordingThatOnlyPartlyFitsIsAnError) {
  folder.write("k.ptx", ptx_head + ".entry k() { ret; }");
  folder.write("log", std::string(200'000, ' '));
  const Outcome outcome = shell("ulimit -f 256; \"$0\" run k.ptx --grid 600 --block 32 --trace /dev/fd/3 3>>log");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("/dev/fd/3: cannot write: File too large"));
}

TEST_F(Careless, NoOutputReplacesAFileOfAnotherKind) {
  folder.write("good.ptx", ptx_head + ".entry k(.param .u64 p) { ret; }");
  const std::string launch = " good.ptx --grid 1 --block 1 --arg u8x4=0 ";
  ASSERT_EQ(shell("\"$0\" run" + launch + "--json a.json").status, 0);
  for (const std::string& words :
       {"run --json k.ptx --grid 1"s, "run --html K.CU"s, "run --set no=1 --json data.npy --arg data.npy"s,
        "run" + launch + "--timeline Makefile", "run" + launch + "--save 0=K.CU", "exec --trace Makefile -- true"s,
        "sweep --vary sm.count=1,2" + launch + "--csv k.ptx", "diff a.json a.json --html K.CU"s}) {
    for (const char* input : {"k.ptx", "K.CU", "data.npy", "Makefile"}) folder.write(input, "precious");
    const Outcome outcome = shell("\"$0\" " + words + "; echo $?; cat k.ptx K.CU data.npy Makefile");
    EXPECT_THAT(outcome.err, HasSubstr("would overwrite")) << words;
    EXPECT_EQ(outcome.out, "2\npreciouspreciouspreciousprecious") << words;
  }
}

TEST_F(Careless, NoOutputReplacesWhatAProgramMayRead) {
  folder.write("program", "cat in.*");
  for (const auto& [words, name, text] :
       {std::tuple("exec --json", "in.json", R"({"format": "png", "status": "new"})"),
        std::tuple("exec --timeline", "in.json", R"({"traceEvents": []})"),
        std::tuple("exec --html", "in.html", "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<title>Mine</title>"),
        std::tuple("exec --trace", "in.txt", "1 2 3"),
        std::tuple("sweep --vary sm.count=1,2 --csv", "in.csv", "workload,size\na,1\n")}) {
    folder.write(name, text);
    const Outcome outcome = shell("\"$0\" "s + words + " " + name + " -- sh program; echo $?; cat " + name);
    EXPECT_THAT(outcome.err, HasSubstr("would overwrite")) << words;
    EXPECT_EQ(outcome.out, "2\n"s + text) << words;
  }
}

TEST_F(Careless, AnOutputReplacesAnEarlierOneOfAnyName) {
  folder.write("k.ptx", ptx_head + ".entry k(.param .u64 p) { ret; }");
  const std::string launch = " k.ptx --grid 1 --block 1 --arg u8x4=0 --quiet ";
  const Outcome outcome =
      shell("set -e; for twice in 1 2; do \"$0\" run" + launch +
            "--json a --html b --timeline c --trace d --save 0=e; \"$0\" sweep --vary sm.count=1,2" + launch +
            "--csv f --totals g --json h --html i; done");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Careless, APrivateOutputStaysPrivate) {
  folder.write("k.ptx", ptx_head + ".entry k() { ret; }");
  const Outcome outcome = shell(
      "umask 022; touch old; chmod 600 old; \"$0\" run k.ptx --grid 1 --block 1 --quiet --json old --html new; "
      "stat -c %a old new");
  EXPECT_EQ(outcome.out, "600\n644\n");
}

TEST_F(Careless, AReaderThatLeavesEarlyCostsNoOutputAndLeavesNothingBehind) {
  folder.write("k.ptx", ptx_head + ".entry k(.param .u64 p) { ret; }");
  const Outcome outcome = shell(
      "TMPDIR=. \"$0\" run k.ptx --grid 1 --block 1 --arg i32x100000=iota --print 0 --json r.json | head -c 0; "
      "echo ${PIPESTATUS[0]}; ls");
  EXPECT_EQ(outcome.out, "141\nk.ptx\nr.json\n");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(read("r.json"), HasSubstr(R"("status": "ok")"));
}

// Opening the pipe shows that it has started, and it then waits for a kernel's text that never comes.
TEST_F(Careless, ASignalBeforeTheKernelLeavesNothingBehind) {
  for (const auto& [signal, status] : std::map<std::string, int>{{"INT", 130}, {"TERM", 143}, {"HUP", 129}}) {
    const Outcome outcome = shell(
        fmt::format("mkfifo k.ptx; TMPDIR=. env --default-signal \"$0\" run k.ptx --grid 1 --block 1 & exec 3>k.ptx; "
                    "ls | wc -l; kill -{} $!; wait $!; echo $?; rm k.ptx; ls",
                    signal));
    EXPECT_EQ(outcome.out, fmt::format("2\n{}\n", status)) << signal;
  }
}

TEST_F(Careless, CtrlCStopsAnEndlessKernelAndSaysWhereItWas) {
  folder.write("endless.ptx",
               ptx_head + R"(.extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 values);
.global .b8 text[2] = {120, 0};
.entry k() { .reg .b64 a; .param .b64 format; .param .b64 values; .param .b32 r; cvta.global.u64 a, text;
AGAIN: st.param.b64 [format], a; st.param.b64 [values], 0; call (r), vprintf, (format, values); bra AGAIN; })");
  for (const std::string mode : {"--functional", "--threads 2"}) {
    // Its first output shows that it is running. Signals that come together count as one.
    const Outcome outcome = shell(
        "(echo $BASHPID >pid; exec env --default-signal \"$0\" run endless.ptx --grid 2 --block 64 --json r.json " +
        mode + ") | (head -c 1; kill -INT $(<pid); kill -TERM $(<pid); cat) >/dev/null; exit ${PIPESTATUS[0]}");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("k was interrupted, with 0 of 2 blocks done"));
    EXPECT_THAT(outcome.err, HasSubstr("at endless.ptx:7"));
    EXPECT_THAT(read("r.json"), HasSubstr("was interrupted"));
  }
}

}  // namespace
}  // namespace warpsim::cli
