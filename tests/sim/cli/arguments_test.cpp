// Arguments, NumPy files and source files as people really type, save and name them.
#include <filesystem>

#include "tests/sim/cli/command_line.h"

namespace warpsim::cli {
namespace {

using namespace std::string_literals;

// The format is numpy.lib.format's.
std::string npy(char version, const std::string& type, const std::string& shape, const std::string& data) {
  const std::string dictionary = "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + ", }\n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(dictionary.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + dictionary + data;
}

class Typed : public CommandLine {
 protected:
  // Writes k.ptx, whose kernel copies its second parameter to its first. `mangled` is the second's C++ type.
  void write_kernel(const std::string& mangled, int bytes) const {
    std::string body;
    for (int i = 0; i < bytes; ++i)
      body += "ld.param.u8 r, [value+" + std::to_string(i) + "]; st.u8 [p+" + std::to_string(i) + "], r;\n";
    folder.write("k.ptx", ".version 8.0\n.target sm_90\n.address_size 64\n.entry _Z1kPv" + mangled +
                              "(.param .u64 out, .param .align 8 .b8 value[" + std::to_string(bytes) +
                              "]) { .reg .b64 p; .reg .b32 r; ld.param.u64 p, [out];\n" + body + "ret; }");
  }

  const std::string run = "run @k.ptx --functional --grid 1X1 --block 1 ";
};

TEST_F(Typed, ReadsNumbersHoweverTheyAreSpelt) {
  write_kernel("i", 4);
  for (const std::string sixteen : {"0x10", "+16", "1.6e1", "I32=16", "I32X1=16"})
    expect(run + "--arg i32x1=0 --expect 0=i32=16 --arg " + sixteen, 0);
  expect(run + "--arg i32x1=0 --arg true --expect 0=i32=1", 0);
  expect(run + "--arg F16x999=RANDOM:-60000:60000 --arg 0 --expect 0=f16x999=0 --atol 60000", 0);

  write_kernel("f", 4);
  folder.write("k.toml", R"(source = "k.ptx"
      buffers."résultat 1" = "f32x2=0"
      launch = [{ grid = 1, block = 1, args = ["résultat 1", inf] }, { grid = 1, block = 1, args = ["résultat 1[1]", nan] }]
      expect."résultat 1" = "f32x2=inf,nan")");
  expect("run @k.toml --functional", 0, {"is as expected"});
}

TEST_F(Typed, PassesAVectorByValue) {
  write_kernel("6float4", 16);
  expect(run + "--arg f32x4=0 --arg f32x4=1,2,3,4 --expect 0=f32x4=1,2,3,4", 0);
  expect(run + "--arg f32x4=0 --arg f32x1e12=1", 2, {"it needs 16 bytes, not 4000000000000"});
}

TEST_F(Typed, ReadsNumPyFilesOfEveryAge) {
  write_kernel("s", 2);
  const std::string files[] = {npy(1, "'<i2'", "(2L,)", "\1\0\2\0"s), npy(1, "'i2'", "(2,)", "\1\0\2\0"s),
                               npy(2, "'>i2'", "(1, 2)", "\0\1\0\2"s), npy(3, "\"<i2\"", "(2,)", "\1\0\2\0"s)};
  for (const std::string& file : files) {
    folder.write("é.Npy", file);
    expect(run + "--arg @é.Npy --arg 1 --expect 0=i16x2=1,2", 0);
  }
}

TEST_F(Typed, TakesAnArrayOfNoDimensionsAsItsParameterWantsIt) {
  write_kernel("l", 8);
  folder.write("n.npy", npy(1, "'<i8'", "()", "\7\0\0\0\0\0\0\0"s));
  expect(run + "--arg i64x1=0 --arg @n.npy --expect 0=i64=7", 0);
  expect(run + "--arg @n.npy --arg 9 --expect 0=i64=9 --save 0=@saved.npy", 0);
  EXPECT_NE(read("saved.npy").find("'shape': ()"), std::string::npos);
  expect(run + "--arg i64x1=0 --arg i64x1=7", 0, {"it is an integer, so it gets the buffer's address"});
}

TEST_F(Typed, SavesNothingOverAnArgumentsFile) {
  write_kernel("i", 4);
  const std::string file = npy(1, "'<i4'", "(1,)", "1234");
  folder.write("in.npy", file);
  expect(run + "--arg @in.npy --arg 1 --save 0=@./in.npy", 2, {"would overwrite it"});
  EXPECT_EQ(read("in.npy"), file);
}

TEST_F(Typed, NamesTheCauseOfAMistake) {
  write_kernel("i", 4);
  folder.write("empty.npy", npy(1, "'<f4'", "(0, 3)", ""));
  folder.write("future.npy", npy(4, "'<f4'", "(1,)", "1234"));
  folder.write("records.npy", npy(1, "[('x', '<f4')]", "(1,)", "1234"));
  std::string many_axes = "u8";
  for (int axis = 0; axis < 65; ++axis) many_axes += "x1";
  const std::pair<std::string, std::string> cases[] = {
      {"@empty.npy", "empty.npy: it is empty"},
      {"@future.npy", "its format is version 4"},
      {"@records.npy", "a structured type"},
      {"data.NPZ", "a .npz file is an archive"},
      {"f32x4=zeros", "expected a number, a list of them, iota or random, not 'zeros'"},
      {"f16x4=random:0:70000", "f16 cannot hold"},
      {many_axes + "=0", "more than 64 axes"},
      {"i32x1=0 --print all", "--print all: expected an argument's number"},
      {"i32x1=0 --save 0=-", "standard output is for text"},
  };
  for (const auto& [words, message] : cases) expect(run + "--arg " + words + " --arg 1", 2, {message});
}

class SourceFiles : public CommandLine {
 protected:
  static bool lacks(const std::string& tool) { return run_program({tool, "--version"}).status != 0; }
};

TEST_F(SourceFiles, NvccGetsNoNameThatItWouldMishandle) {
  if (lacks("nvcc")) GTEST_SKIP() << "nvcc is not on PATH";
  for (const char* name : {"O'Brien", "say \"a, b\""}) std::filesystem::create_directory(folder.path(name));
  folder.write("O'Brien/far.h", "#define FAR 40");
  folder.write("say \"a, b\"/near.h", "#define NEAR 2");
  for (const char* name : {"say \"a, b\"/k.cu", "k, 2.cu"}) {
    const std::string near = name[0] == 's' ? "#include \"near.h\"" : "#define NEAR 2";
    const std::string source =
        folder.write(name, near + "\n#include \"far.h\"\n__global__ void k(int* out) { *out = FAR + NEAR; }");
    const Outcome outcome =
        warpsim("run -I @O'Brien --code ptx --grid 1 --block 1 --arg i32x1=0 --expect 0=i32=42", {source});
    EXPECT_EQ(outcome.status, 0) << name << "\n" << outcome.err;
  }
}

// Only a file with a main is refused --spec in those words.
TEST_F(SourceFiles, FindsAMainAmongCommentsAndLiterals) {
  for (const char* text : {"char quote = '\"'; int main() {}", "int main /* entry */ (void) {}"}) {
    folder.write("k.cu", text);
    expect("run @k.cu --spec a=1", 2, {"its main is compiled and run"});
  }
  for (const char* text : {"auto s = \"\\\" main()\";", "/* main() */ // main()\nvoid domain();"}) {
    folder.write("k.cu", text);
    expect("run @k.cu --spec a=1", 2, {"--spec is for shaders"});
  }
}

TEST_F(SourceFiles, ShadersAreOutlinedPastMacrosAndComments) {
  folder.write("bare.comp", "// #version 450\nvoid main() {}");
  expect("run @bare.comp --grid 1", 2, {"bare.comp:1: GLSL starts with its version"});
  if (lacks("glslangValidator")) GTEST_SKIP() << "glslangValidator is not on PATH";
  folder.write("k.hlsl",
               "#define OPEN \\\r\n {\r\nRWBuffer<int> o;\r\n[numthreads(1, 1, 1)] void set() { o[0] = 5; }\r\n");
  expect("run @k.hlsl --grid 1 --arg i32x1=0 --expect 0=i32=5", 0);
}

}  // namespace
}  // namespace warpsim::cli
