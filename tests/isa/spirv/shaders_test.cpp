// Compute shaders, through `warpsim run`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "isa/binary/tools.h"
#include "tests/sim/cli/command_line.h"

namespace warpsim::cli {
namespace {

class Shaders : public CommandLine {
 protected:
  void SetUp() override {
    if (!isa::binary::find_tool("glslangValidator") || !isa::binary::find_tool("spirv-val"))
      GTEST_SKIP() << "needs glslang-tools and spirv-tools";
  }

  // The body starts on line 3.
  void write(const std::string& name, const std::string& body) const {
    folder.write(name, "#version 460\nlayout(binding = 0) buffer Out { uint o[]; };\n" + body);
  }

  void compile(const std::string& source, const std::string& name, const std::string& option = "-g") const {
    ASSERT_EQ(run_program({"glslangValidator", "-V", option, source, "-o", folder.path(name)}).status, 0);
  }
};

const std::string vector_add_arguments =
    " --grid 4 --arg f32x1000=iota --arg f32x1000=0.5 --arg f32x1000=0 --arg u32=1000 ";

std::string expected_sums() {
  std::vector<double> sums(1000);
  for (size_t i = 0; i < sums.size(); ++i) sums[i] = static_cast<double>(i) + 0.5;
  return fmt::format("--expect 2=f32x1000={}", fmt::join(sums, ","));
}

TEST_F(Shaders, AddVectorsAndReduceThem) {
  expect("run examples/shaders/vector_add.comp" + vector_add_arguments + expected_sums(), 0,
         {"as expected", "4 blocks of 256 threads", "lowered from SPIR-V", "vector_add.comp:13"});
  expect("run examples/shaders/reduction.toml --check", 0, {"total is as expected"});
  expect(
      "run examples/shaders/reduction.comp --grid 2 --block 64 --arg i32x100=iota --arg i32x2=0 --expect "
      "1=i32x2=2016,2934",
      0);
}

TEST_F(Shaders, MultiplyMatricesInBothLanguages) {
  constexpr int m = 20;
  constexpr int n = 35;
  constexpr int k = 23;
  std::vector<int> product(m * n);
  for (int at = 0; at < m * n; ++at) {
    for (int i = 0; i < k; ++i) product[at] += (at / n * k + i) * (i * n + at % n);
  }
  for (const char* extension : {"comp", "hlsl"}) {
    expect(fmt::format(
               "run examples/shaders/matrix_multiply.{} --grid 3,2 --check --arg f32x{}=iota --arg f32x{}=iota --arg "
               "f32x{}=0 --arg {} --arg {} --arg {} --expect 2=f32x{}={}",
               extension, m * k, k * n, m * n, m, n, k, m * n, fmt::join(product, ",")),
           0, {"as expected"});
  }
}

// A failure shows the lines of the checks that failed.
TEST_F(Shaders, PassTheirOwnChecks) {
  const std::string counting = " --arg f32x64=iota";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"integers.comp", "--grid 1"},
      {"floats.comp", "--grid 1"},
      {"control.comp", "--grid 2"},
      {"subgroups.comp", "--grid 1"},
      {"atomics.comp", "--grid 1 --arg u32x10=0"},
      {"layouts.comp", "--grid 1" + counting + counting + counting + counting + counting + counting},
      {"images.comp",
       "--grid 1 --sampler linear,wrap --arg f32x4x8=iota --arg u8x2x2x3=iota --arg i16x3x2x2=iota --arg "
       "f32x6x1x1=iota "
       "--arg u8x2x2x4=iota --arg u32x2x2x2=iota --arg f16x8=iota"},
      {"resources.hlsl",
       "--grid 1 --arg f32x32=iota --arg u32x8=iota --arg f32x4x8=iota --arg u32x2=iota --arg f32x20=iota"},
  };
  for (const auto& [file, arguments] : cases) {
    expect(fmt::format("run tests/isa/spirv/shaders/{} --arg u32x8=0 {} --arg 1 --expect 0=u32x8=1,0,0,0,0,0,0,0", file,
                       arguments),
           0);
  }
}

TEST_F(Shaders, NameTheLineOfAWriteOutOfBounds) {
  write("a.comp", "#include \"put.glsl\"\nvoid main() {\n  put(3);\n  o[4] = 1;\n}\n");
  folder.write("put.glsl", "void put(uint i) {\n  o[i] = 1;\n}\n");
  expect("run @a.comp --grid 1 --arg u32x4=0", 1, {"a.comp:6", "argument 0"});
  expect("run @a.comp --grid 1 --arg u32x3=0", 1, {"put.glsl:2"});
  folder.write(
      "a.hlsl",
      "RWStructuredBuffer<int> o;\n[numthreads(8, 1, 1)]\nvoid main(uint i : SV_GroupIndex) {\n  o[i] = 1;\n}\n");
  expect("run @a.hlsl --grid 1 --arg i32x7=0", 1, {"a.hlsl:4"});
  write("été-à-côté.comp", "void main() {\n  o[4] = 1;\n}\n");
  expect("run @été-à-côté.comp --grid 1 --arg u32x4=0", 1, {"été-à-côté.comp:4", "| o[4] = 1;"});
  for (const std::string place : {"é/", "aé/", "aaé/", "aaaé/"}) {
    std::filesystem::create_directory(folder.path(place));
    for (const char* name : {"a.comp", "put.glsl"}) folder.write(place + name, read(name));
    expect("run @" + place + "a.comp --grid 1 --arg u32x3=0", 1, {place + "put.glsl:2"});
  }

  write("b.comp", "void main() {\n  o[4] = 1;\n}\n");
  for (const char* debug_information : {"-g", "-gV"}) {
    compile(folder.path("b.comp"), "b.spv", debug_information);
    expect("run @b.spv --grid 1 --arg u32x4=0", 1, {"b.comp:4"});
  }
}

TEST_F(Shaders, ReadAConstantArrayOnlyWhereTheSourceDoes) {
  folder.write("a.hlsl", R"(RWStructuredBuffer<uint> o; static const uint table[2] = {3, 4};
      [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { o[i] = i < 2 ? table[i * i * i] : 9; })");
  expect("run @a.hlsl --grid 1 --arg u32x4=0 --expect 0=u32x4=3,4,9,9", 0);
}

TEST_F(Shaders, HaveTheWholeSubgroupAfterAFunctionThatReturnsEarly) {
  write("a.comp", R"(#extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 4) in;
      void search(uint t) {
        for (uint i = 0; i < t; ++i) if (o[i] == 1) return;
        atomicAdd(o[8], 1);
      }
      void main() { search(gl_LocalInvocationIndex); o[4 + gl_LocalInvocationIndex] = subgroupAdd(1); })");
  expect("run @a.comp --grid 1 --arg u32x9=iota --expect 0=u32x9=0,1,2,3,4,4,4,4,10", 0);
}

TEST_F(Shaders, KeepLanesTogetherInEachRoundOfALoop) {
  write("a.comp", R"(#extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 8) in;
      void main() {
        uint t = gl_LocalInvocationIndex, sum = 0;
        for (uint round = 0; round < t; ++round) sum += subgroupAdd(1);
        o[t] = sum;
      })");
  // Round r has the 7 - r lanes above r.
  expect("run @a.comp --grid 1 --arg u32x8=0 --expect 0=u32x8=0,7,13,18,22,25,27,28", 0);
}

TEST_F(Shaders, NameTheLinesOfARace) {
  write("a.comp", R"(layout(local_size_x = 64) in;
      shared uint tile[64];
      void main() {
        tile[gl_LocalInvocationIndex] = 1;
        o[gl_LocalInvocationIndex] = tile[63 - gl_LocalInvocationIndex];
      })");
  const Outcome outcome = warpsim("run @a.comp --grid 1 --arg u32x64=0 --check");
  EXPECT_EQ(outcome.status, 1);
  for (const char* phrase : {"race", "a.comp:6", "a.comp:7", "tile", "Put barrier() between"}) {
    EXPECT_NE((outcome.out + outcome.err).find(phrase), std::string::npos) << outcome.out << outcome.err;
  }
}

TEST_F(Shaders, TakeConstantsMemberByMemberOrWhole) {
  write("a.comp", R"(layout(binding = 1) uniform U { uint a; uvec2 b; uint c[2]; };
      layout(push_constant) uniform P { layout(offset = 16) float scale; int d; };
      void main() { o[0] = uint(scale * (a + 10 * b.y + 100 * c[1])) + d; })");
  const std::string start = "run @a.comp --grid 1 --expect 0=u32x1=1061 --arg u32x1=0 ";
  expect(start + "--arg 1 --arg u32x2=2,3 --arg i32=4 --arg 5 --arg f32=2 --arg -1", 0);
  expect(start + "--arg u32x5=1,2,3,4,5 --arg 2 --arg i32=-1", 0);
  expect(start + "--arg u32x9=1,0,2,3,4,0,0,0,5 --arg u32x6=0,0,0,0,0x40000000,0xffffffff", 0);
  expect(
      start + "--arg u32x5=1", 2,
      {"2 arguments are too few", "binding 0, buffer Out", "--arg u32x2=1 ", "uniform U.b", "push constants P.scale"});
  expect(start + "--arg u32x5=1 --arg i32=2 --arg 1", 2, {"`scale` needs f32, not i32"});
  expect(start + "--arg u32x5=1 --arg 2 --arg 1 --arg 1", 2, {"too many"});

  write("b.comp", R"(#extension GL_EXT_buffer_reference : require
      #extension GL_ARB_gpu_shader_int64 : require
      layout(buffer_reference) buffer Words { uint at[]; };
      layout(push_constant) uniform P { uint64_t wide; };
      void main() { o[0] = wide < 100 ? uint(wide) : Words(wide).at[5]; })");
  expect("run @b.comp --grid 1 --arg u32x1=0 --arg u32x2=7,0 --expect 0=u32x1=7", 0);
  expect("run @b.comp --grid 1 --arg u32x1=0 --arg u32x8=iota --expect 0=u32x1=5", 0);

  folder.write("a.toml", R"(source = "a.comp"
      buffers = { out = "u32x9=0" }
      launch = [{ grid = 1, args = ["out", [1, 2, 3, 4, 5], [2.0, -1]] }, { grid = 1, args = ["u32x1=0", "out", 1, 1] }])");
  expect("run @a.toml", 2, {"'out' is a uniform block here, and a launch may write it"});
}

TEST_F(Shaders, AreSpecialised) {
  write("a.comp", R"(layout(local_size_x_id = 3) in;
      layout(constant_id = 0) const int N = 2;
      layout(constant_id = 1) const float X = 1;
      layout(constant_id = 2) const bool B = false;
      const int M = B ? -N % 4 : N * 3;
      shared int list[M + 1];
      void main() { o[gl_LocalInvocationIndex] = list.length() + uint(X * 100); })");
  expect("run @a.comp --grid 1 --arg u32x2=0 --expect 0=u32x2=107,0", 0);
  expect("run @a.comp --grid 1 --arg u32x2=0 --spec N=5 --spec 1=0.5 --spec B=true --spec 3=2 --expect 0=u32x2=54,54",
         0);
  expect("disasm @a.comp --spec Y=1", 2, {"'Y'; the shader has 0 (N), 1 (X), 2 (B), 3"});
  expect("disasm @a.comp --spec N=1.5", 2, {"cannot be '1.5'"});
  folder.write("a.toml",
               "source = 'a.comp'\nspec = { N = 1 }\nbuffers = { o = 'u32x3=0' }\nexpect = { o = 'u32x3=104' }\n"
               "launch = [{ grid = 1, block = 3, args = ['o'] }]");
  expect("run @a.toml", 0, {"as expected"});
}

TEST_F(Shaders, ReadFilesAsTheyAreSaved) {
  folder.write("été 1.COMP",
               "\xef\xbb\xbf/* é */\r\n#version 430\r\nuniform uint k;\r\nbuffer B { uint o[]; };\r\nvoid main() { "
               "o[0] = k * K; }");
  EXPECT_EQ(
      warpsim("run -D K=3 --grid 1 --arg u32x1=0 --arg 7 --expect 0=u32x1=21", {folder.path("été 1.COMP")}).status, 0);

  compile("examples/shaders/vector_add.comp", "little.spv", "-g0");
  std::string swapped = read("little.spv");
  for (auto word = swapped.begin(); word != swapped.end(); word += 4) std::reverse(word, word + 4);
  folder.write("big.spv", swapped);
  folder.write("a.isa", warpsim("disasm @big.spv").out);
  expect("run @big.spv" + vector_add_arguments + expected_sums(), 0, {"as expected"});
  expect(
      "run @a.isa --grid 4 --block 256 --arg f32x1000=iota --arg 4000 --arg f32x1000=0.5 --arg 4000 --arg f32x1000=0 "
      "--arg 4000 --arg 1000 --print 4:2",
      0, {"0.5 1.5"});
}

TEST_F(Shaders, Print) {
  write("a.comp",
        "#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT(\"%u: %1.1v2f, 5%%\", o[1], vec2(1, "
        "2.5)); }");
  expect("run @a.comp --grid 1 --arg u32x2=iota", 0, {"1: 1.0, 2.5, 5%\n"});
}

TEST_F(Shaders, KeepArraysInRegistersWhereUnrollingAllows) {
  write("a.comp", R"(void main() {
      uint sums[8][4];
      for (int i = 0; i < 32; ++i) sums[i / 4][i % 4] = 0;
      for (uint k = 0; k < o[0]; ++k) for (int i = 0; i < 8; ++i) for (int j = 0; j < 4; ++j) sums[i][j] += o[k + i] * o[k + j];
      for (int i = 0; i < 32; ++i) o[i] = sums[i / 4][i % 4]; })");
  const std::string code = warpsim("disasm @a.comp").out;
  EXPECT_NE(code.find("st.global"), std::string::npos);
  EXPECT_EQ(code.find(".local"), std::string::npos) << code;
}

TEST_F(Shaders, AreRefusedByName) {
  folder.write("a.frag", "#version 460\nvoid main() {}");
  compile(folder.path("a.frag"), "fragment.spv");
  folder.write("pixel.hlsl", "float4 main() : SV_Target { return 0; }");
  folder.write("text.spv", "OpCapability Shader");
  folder.write("short.spv", read("fragment.spv").substr(0, 26));
  write("wrong.comp", "void main() { o[0] = missing; }");
  write("shadow.comp",
        "layout(binding = 1) uniform sampler2DShadow s;\nvoid main() { o[0] = uint(texture(s, vec3(0))); }");
  write("rays.comp", "#extension GL_EXT_ray_query : require\nvoid main() { rayQueryEXT q; rayQueryProceedEXT(q); }");
  write("image.comp", "layout(binding = 1, rgba8) uniform image2D i;\nvoid main() {}");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"@a.frag", "it is a fragment shader"},
      {"@fragment.spv", "it is a Fragment shader"},
      {"@pixel.hlsl", "no function has [numthreads]"},
      {"examples/shaders/matrix_multiply.hlsl --kernel multipy", "did you mean 'multiply'"},
      {"@text.spv", "it is not a SPIR-V binary"},
      {"@short.spv", "cut short"},
      {"@wrong.comp", "wrong.comp:3: 'missing' : undeclared identifier"},
      {"@shadow.comp --arg u32x1=0 --arg f32x2x2=0", "shadow.comp:4: shadow samplers"},
      {"@rays.comp", "OpTypeRayQueryKHR is not supported"},
      {"@image.comp --arg u32x1=0 --arg f32x2x2x4=0", "an image in its own format, such as u8x64x64x4"},
      {"@image.comp --arg u32x1=0 --arg u8x2x2x4=0 --block 2", "the kernel requires 1,1,1"},
  };
  for (const auto& [arguments, phrase] : cases) expect("run --grid 1 " + arguments, 2, {phrase});

  const Outcome bare = run_program({"env", "PATH=/nowhere", WARPSIM_PROGRAM, "disasm", folder.path("wrong.comp")});
  EXPECT_NE(bare.err.find("glslang-tools"), std::string::npos) << bare.err;
}

}  // namespace
}  // namespace warpsim::cli
