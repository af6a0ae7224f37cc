// Each command, end to end.
#include <filesystem>

#include "sim/config/presets.h"
#include "tests/sim/cli/command_line.h"

namespace warpsim::cli {
namespace {

const std::string add = "run examples/vec_add.ptx --grid 1 --block 32 ";
const std::string add_six = add + "--arg f32x6=iota --arg f32x6=0.5 --arg f32x2x3=0 --arg i32=6 ";

// As numpy.save writes it, but for the padding.
std::string npy(const std::string& dictionary, const std::string& data) {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dictionary.size()) + '\0' + dictionary + data;
}

TEST_F(CommandLine, RunsAKernelAndPrintsItsResult) {
  expect(add_six + "--print 2", 0,
         {"argument 2 (f32x2x3):\n  [0, 0] 0.5 1.5 2.5\n  [1, 0] 3.5 4.5 5.5\n", "VecAdd\n", "long_scoreboard"});
  expect(add_six + "--functional --print 0:2", 0, {"[0] 0 1 ...\n", "with no timing"});
  EXPECT_EQ(warpsim(add_six + "--quiet").out, "");
  EXPECT_TRUE(warpsim(add_six + "--print 2 --json -").out.starts_with("{\n\"format\": 1,"));
}

TEST_F(CommandLine, FillsBuffersOfEveryKind) {
  const std::string run = add + "--functional --print 0 --arg ";
  const std::string rest = " --arg f32x1=0 --arg f32x1=0 --arg 0";
  expect(run + "i8x3=-128,0x7f,1e2" + rest, 0, {"[0] -128 127 100\n"});
  expect(run + "u64x1=18446744073709551615" + rest, 0, {"[0] 18446744073709551615\n"});
  expect(run + "f16x3=0.1,-inf,65504" + rest, 0, {"[0] 0.099975586 -inf 65504\n"});
  expect(run + "f64x2=-0" + rest, 0, {"[0] -0 -0\n"});
  expect(run + "i32x4=random:7:8" + rest, 0, {"[0] 7 7 7 7\n"});
  expect(run + "f32x999=random" + rest + " --expect 0=f32x999=0.5 --atol 0.5", 0);
  expect(run + "f32x999=random" + rest + " --expect 0=f32x999=0.5 --atol 0.45", 1);
}

TEST_F(CommandLine, ExchangesNumPyFiles) {
  expect(add_six + "--save 2=@sum.npy", 0);
  const std::string saved = read("sum.npy");
  EXPECT_EQ(saved.size(), 128 + 6 * sizeof(float));
  EXPECT_EQ(saved.substr(10, 59), "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }");
  expect(add + "--arg @sum.npy --arg @sum.npy --arg f32x6=0 --arg 6 --expect 2=f64x6=1,3,5,7,9,11", 0);

  folder.write("t.npy", npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }",
                            std::string("\0\1\0\4\0\2\0\5\0\3\1\0", 12)));
  expect(add + "--arg @t.npy --arg @t.npy --arg @t.npy --arg 0 --print 0", 0, {"[0, 0] 1 2 3\n  [1, 0] 4 5 256\n"});
  folder.write("short.npy", saved.substr(0, saved.size() - 1));
  expect(add + "--arg @short.npy", 2, {"short.npy: it is cut short"});
  folder.write("words.npy", npy("{'descr': '<U3', 'fortran_order': False, 'shape': (1,), }", ""));
  expect(add + "--arg @words.npy", 2, {"words.npy: its dtype (U3)"});
}

TEST_F(CommandLine, FailsChecksWithStatusOne) {
  expect(add_six + "--expect 2=f32x6=0.5,1.5,2.5,3.5,4.6,5.5 --json @r.json", 1,
         {"1 of 6 elements differ", "[1, 1] is 4.5, not 4.6"});
  EXPECT_NE(read("r.json").find(R"("status": "check_failed")"), std::string::npos);
  expect(add_six + "--expect 2=f32x6=0.5,1.5,2.5,3.5,4.6,5.5 --rtol 0.03 --require cycles>9", 0,
         {"argument 2 is as expected"});
  expect(add_six + "--expect 2=f32x6=nan --atol 99", 1, {"6 of 6"});
  expect(add_six + "--require cycles<=9", 1, {"--require 'cycles<=9': it is "});
  const Outcome limited = warpsim(add_six + "--max-instructions 3 --set sm.count=2");
  EXPECT_EQ(limited.status, 1);
  EXPECT_NE(limited.out.find("figures are partial\nChanges     sm.count=2\n"), std::string::npos) << limited.out;
}

TEST_F(CommandLine, ReportsAFaultInTheJsonToo) {
  expect(add + "--arg f32x6=0 --arg f32x7=0 --arg f32x7=0 --arg 7 --json @r.json --save 2=@sum.npy", 1,
         {"examples/vec_add.ptx:38", "argument 0"});
  EXPECT_NE(read("r.json").find(R"("thread":[6,0,0])"), std::string::npos);
  EXPECT_NE(read("r.json").find(R"("finished":false)"), std::string::npos);
  EXPECT_FALSE(std::filesystem::exists(folder.path("sum.npy")));
}

TEST_F(CommandLine, ReportsABadOptionInTheJsonToo) {
  for (const char* option : {"--set sm.count=0", "--gpu absent", "--threads 0", "--code x", "--require cycles"}) {
    folder.write("r.json", R"({"format": 1, "status": "ok"})");
    expect(add_six + "--json @r.json " + option, 2);
    EXPECT_NE(read("r.json").find(R"("status": "bad_input")"), std::string::npos) << option;
  }
}

TEST_F(CommandLine, NamesThePlaceOfBadInput) {
  const std::string sums = "run examples/reduction.ptx --grid 1 --block 32 ";
  const std::pair<std::string, std::string> cases[] = {
      {"", "Usage: warpsim COMMAND"},
      {"rnu", "did you mean 'run'?"},
      {"run", "no file is named"},
      {"run absent.ptx", "absent.ptx: cannot read: No such file"},
      {"run README.md", "README.md: expected a .ptx, .isa, .cu,"},
      {"run examples/vec_add.ptx", "VecAdd(u64, u64, u64, u32) needs --grid and --block"},
      {add + "--funcional", "did you mean '--functional'?"},
      {add + "--grid 2", "--grid is given twice"},
      {add + "--json --quiet", "--json needs a value"},
      {add + "--threads 0", "--threads: expected an integer from 1 to"},
      {add + "--kernel Add", "no kernel is called 'Add'; there are:\n  VecAdd("},
      {add + "--arg f32x4=0 f32x4=0", "unexpected 'f32x4=0'"},
      {add + "--arg f32x4", "--arg f32x4: expected a scalar"},
      {add + "--arg float=1", "--arg float=1: 'float' is not a type"},
      {add + "--arg i32=1.5", "i32 cannot hold 1.5"},
      {add + "--arg u8=256", "u8 cannot hold 256"},
      {add + "--arg f32=1e39", "f32 cannot hold 1e39"},
      {add + "--arg f32x3=1,2", "f32x3 holds 3, but 2 values"},
      {add + "--arg f32x1e12=0 --arg 0 --arg 0 --arg 0", "do not fit in the GPU's 80 GiB"},
      {add + "-DN=1", "takes no -I, -D"},
      {"run examples/vec_add.ptx --grid 1,024", "--grid: expected one to three integers"},
      {"run examples/vec_add.ptx --grid 1 --block 2048 --arg 0 --arg 0 --arg 0 --arg 0", "1024"},
      {sums + "--arg i32=1", "block_sums(int const*, int*, int) takes 3 arguments, not 1"},
      {sums + "--arg i32=1 --arg i32x1=0 --arg 1",
       "argument 0 of block_sums(int const*, int*, int): it needs a buffer"},
      {sums + "--arg i32x1=0 --arg i32x1=0 --arg f32=1", "it needs a scalar, i32=VALUE"},
      {add_six + "--print 3", "--print 3: argument 3, counted from 0, is not a buffer"},
      {add_six + "--print 4", "the kernel has 4 arguments"},
      {add_six + "--expect 2=f32x5=0", "argument 2 is f32x2x3, so it cannot equal f32x5"},
      {add_six + "--functional --require cycles<9", "a --functional report has no field 'cycles'"},
      {add_six + "--json @absent/r.json", "absent/r.json: cannot write"},
      {add_six + "--save 2=@", "Is a directory"},
      {"run examples/reduction.toml --grid 2", "takes no --grid"},
      {add + "--arg f32x4=ramdom", "did you mean 'random'?"},
      {"config -- x", "config takes nothing after --"},
      {"occupancy --registers 32 --kernel k", "--kernel needs a kernel's file"},
      {"config tiny", "did you mean --gpu tiny?"},
      {"occupancy --block 32", "give a kernel's file, or --registers"},
  };
  for (const auto& [line, message] : cases) expect(line, 2, {message});
}

TEST_F(CommandLine, NotesABufferOfAnotherType) {
  expect("run examples/reduction.ptx --grid 1 --block 1 --shared 4 --arg i64x1=0 --arg u32x1=0 --arg 1", 0,
         {"holds i64, but the kernel reads its bytes as i32"});
}

TEST_F(CommandLine, NeverOverwritesItsInput) {
  const std::string ptx = config::read_file("examples/reduction.ptx");
  folder.write("reduction.ptx", ptx);
  folder.write("r.toml", config::read_file("examples/reduction.toml"));
  for (const char* output :
       {"--json @r.toml", "--json @reduction.ptx", "--save total=@./reduction.ptx", "--save total=@a --json @a"}) {
    expect(std::string("run @r.toml ") + output, 2, {"would overwrite it"});
  }
  EXPECT_EQ(read("reduction.ptx"), ptx);
}

TEST_F(CommandLine, EveryPresetIsAValidFileAndItsDumpReadsBack) {
  for (const auto& preset : config::presets()) {
    const std::string name(preset.first);
    const Outcome dump = warpsim("config --gpu " + name);
    EXPECT_EQ(warpsim("config --gpu configs/" + name + ".toml").err, "");  // A file, unlike a preset, is read strictly.
    EXPECT_TRUE(dump.out.starts_with("name = \"" + name + "\"\n"));
    EXPECT_EQ(warpsim("config --gpu", {folder.write("dump.toml", dump.out)}).out, dump.out);
  }
}

TEST_F(CommandLine, DisassemblyRunsAsItsSourceDoes) {
  for (const std::string name : {"constant_filter", "reduction", "texture_resize"}) {
    folder.write(name + ".isa", warpsim("disasm examples/" + name + ".toml").out);
    std::string launch_file = config::read_file("examples/" + name + ".toml");
    folder.write("launch.toml", launch_file.replace(launch_file.find(".ptx"), 4, ".isa"));
    expect("run @launch.toml", 0, {"is as expected"});
  }
}

TEST_F(CommandLine, CalculatesOccupancy) {
  // A warp takes 72 * 32 = 2,304 registers, so each sub-core's 16,384 hold 7 warps: 28 in all, or 3 blocks of 8.
  expect("occupancy --registers 72 --block 16,16", 0,
         {"37.5% occupancy, 3 blocks (24 warps) an SM, limited by registers"});
  expect("occupancy examples/vec_add.ptx", 0, {"     32      32     32      50.0%  blocks\n"});
}

TEST_F(CommandLine, HasHelpForEveryCommand) {
  expect("--version", 0, {"warpsim 0."});
  const std::string manual = config::read_file("docs/commands.md");
  for (const std::string command : {"run", "exec", "config", "disasm", "occupancy"}) {
    expect("--help", 0, {"warpsim " + command});
    const Outcome help = warpsim(command + " --help");
    EXPECT_TRUE(help.out.starts_with("Examples:"));
    for (const std::string& line : config::split(help.out, '\n')) {
      if (!line.starts_with('-')) continue;
      EXPECT_NE(manual.find("`" + line.substr(0, line.find(' '))), std::string::npos) << line;
    }
  }
}

class WithNvcc : public CommandLine {
  void SetUp() override {
    if (run_program({"nvcc", "--version"}).status != 0) GTEST_SKIP() << "nvcc is not on PATH";
  }
};

TEST_F(WithNvcc, RunsAWholeProgram) {
  expect("run examples/vector_add.cu -- 1000", 0,
         {"1000 of 1000 sums are right", "vector_add(float const*", "vector_add.cu:8"});
}

TEST_F(WithNvcc, CompilesAKernelWhateverItsFileIsCalled) {
  std::filesystem::create_directory(folder.path("a,b"));
  folder.write("a,b/base.h", "constexpr int base = 40;");
  const std::string source = folder.write("my $(false) `false`.cu", R"(// No main() here.
      #include "base.h"
      template <int n> __global__ void set(int* out) { *out = base + n * VALUE; }
      template __global__ void set<1>(int*);
      template __global__ void set<2>(int*);)");
  const Outcome outcome = warpsim(
      "run -I @a,b -DVALUE=max(1,3) --kernel set<2> --grid 1 --block 1 --arg i32x1=0 --expect 0=i32=46", {source});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

// With -v, nvcc prints each command that it gives to the shell.
TEST_F(WithNvcc, GivesNoNameOfTheUsersToAShell) {
  for (const char* name : {"mine_headers", "mine_$(false)"}) std::filesystem::create_directory(folder.path(name));
  folder.write("mine_headers/base.h", "#include <cstdio>");
  const std::string source = folder.write("mine_source.cu", "#include <base.h>\nint main() { std::puts(DATA); }");
  const Outcome outcome =
      run_program({"env", "TMPDIR=" + folder.path("mine_$(false)"), WARPSIM_PROGRAM, "run", source, "--quiet", "-I",
                   folder.path("mine_headers"), "-D", R"(DATA="mine_$HOME, `a`\t'b'")", "--compiler-flag=-v"});
  EXPECT_EQ(outcome.out, "mine_$HOME, `a`\t'b'\n") << outcome.err;
  EXPECT_NE(outcome.err.find("#$ ptxas"), std::string::npos) << outcome.err;
  EXPECT_EQ(outcome.err.find("mine_"), std::string::npos) << outcome.err;
}

TEST_F(WithNvcc, SymbolsOfUnnamedNamespacesRepeat) {
  const std::string source = folder.write("it's.CU", "namespace { __global__ void k() {} }\nauto kept = k;");
  const Outcome first = warpsim("disasm --code ptx", {source});
  EXPECT_NE(first.out.find("_GLOBAL__N_"), std::string::npos) << first.out << first.err;
  EXPECT_EQ(warpsim("disasm --code ptx", {source}).out, first.out);
}

TEST_F(WithNvcc, ShowsTheCompilersErrors) {
  folder.write("bad.cu", "\n__global__ void k() { oops; }");
  expect("run @bad.cu --grid 1 --block 1", 2, {"bad.cu(2): error", "nvcc could not compile it"});
}

}  // namespace
}  // namespace warpsim::cli
