// OpenCL as users meet it: kernels under `warpsim run`, and host programs under `warpsim exec`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/sim/cli/command_line.h"

namespace warpsim::cli {
namespace {

bool has(const std::string& text, const std::string& phrase) { return text.find(phrase) != std::string::npos; }

class OpenCl : public CommandLine {
 protected:
  void SetUp() override {
    if (has(warpsim("disasm examples/opencl/vector_add.cl").err, "which is not installed"))
      GTEST_SKIP() << "no clang-19 or libclc-19";
  }
};

class HostProgram : public OpenCl {
 protected:
  void SetUp() override {
    OpenCl::SetUp();
    if (programs.empty()) GTEST_SKIP() << "no OpenCL loader to link with";
  }

  const std::string programs = PROGRAM_FOLDER;
};

const std::string vector_add = "run examples/opencl/vector_add.cl --arg f32x6=iota --arg f32x6=0.5 --arg f32x6=0 ";

TEST_F(OpenCl, TakesEitherKindOfShape) {
  const std::string line = vector_add + "--arg 6 --expect 2=f32x6=0.5,1.5,2.5,3.5,4.5,5.5 ";
  expect(line + "--global 64 --local 32", 0, {"2 blocks of 32 threads", "vector_add.cl:4", "c[i] = a[i] + b[i]"});
  expect(line + "--grid 3 --block 2", 0, {"3 blocks of 2 threads"});
  expect(line + "--global 960 --functional", 0, {"5 blocks of 192 threads"});
  expect(line + "--global 6 --local 4", 2, {"the global size, 6, is not a multiple of the local size, 4; 8 is"});
  expect(line + "--global 6 --grid 4", 2, {"either global or grid"});
  expect("run examples/opencl/reduction.cl", 2, {"reduce(global int*, global int*, local int*, int)", "--arg local="});
}

TEST_F(OpenCl, RunsTheReductionAndTheMatrixProduct) {
  expect("run examples/opencl/reduction.toml --check", 0, {"total is as expected", "Where the warps' time went"});
  constexpr int n = 8;
  std::vector<int> product(n * n);
  for (int i = 0; i < n * n; ++i) {
    for (int k = 0; k < n; ++k) product[i] += (i / n * n + k) * (k * n + i % n);
  }
  expect(fmt::format("run examples/opencl/matmul.cl -D TILE=4 --global 8,8 --arg f32x64=iota --arg f32x64=iota --arg "
                     "f32x64=0 --arg 8 --expect 2=f32x64={}",
                     fmt::join(product, ",")),
         0, {"Where the warps' time went"});
}

TEST_F(OpenCl, PassesVectorsAndLocalMemory) {
  folder.write("more.h", "#define MORE 100\n");
  folder.write("k.cl", R"(#include <more.h>
    kernel void k(global float* out, float3 v, local float* scratch) {
      scratch[get_local_id(0)] = v.z;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[0] = scratch[1] + MORE + 10 * get_work_dim();
    })");
  const std::string line = "run @k.cl -I @ --global 2,1 --functional --expect 0=f32x1=123 --arg f32x1=0 ";
  for (const char* scratch : {"--arg local=8", "--arg 8", "--shared 8"})
    expect(line + "--arg f32x3=1,2,3 " + scratch, 0);
  expect(line + "--arg f32x3=1,2,3 --arg local=4", 1, {"k.cl:3: out of bounds"});
  expect(line + "--arg i32x3=1 --arg 8", 2, {"argument 1 of k(", "f32x"});
  expect(line + "--arg local=8 --arg 8", 2, {"argument 1 of k("});
}

TEST_F(OpenCl, AnOutOfBoundsWriteNamesItsLineHoweverTheFileWasSaved) {
  const std::string path = folder.write(
      "café 1.CL", "\xef\xbb\xbfkernel void k(global int* p) {\r\n\t// é\r\n\tp[get_global_id(0)] = 1;\r\n}\r\n");
  const Outcome outcome = warpsim("run --global 9 --arg i32x8=0", {path});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "café 1.CL:3: out of bounds: 4-byte global store")) << outcome.err;
}

TEST_F(OpenCl, ShowsTheCompilersErrorOrNamesItsPackage) {
  const std::string path = folder.write("bad.cl", "kernel void k() {\n  oops;\n}\n");
  expect("run @bad.cl --global 1", 2, {"bad.cl:2:3: error: use of undeclared identifier 'oops'"});
  const Outcome outcome = run_program({"env", "PATH=/nonexistent", WARPSIM_PROGRAM, "disasm", path});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(has(outcome.err, "apt install clang-19")) << outcome.err;
}

TEST_F(HostProgram, TheExamplesMatchTheHostInTheReportsTime) {
  const Outcome outcome = warpsim("exec --check -- " + programs + "/opencl_example examples/opencl");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const std::string lead = "matmul is right, and took ";
  ASSERT_TRUE(has(outcome.out, lead)) << outcome.out;
  const double microseconds = std::stod(outcome.out.substr(outcome.out.find(lead) + lead.size())) / 1000;
  EXPECT_TRUE(has(outcome.err, fmt::format("{:.3g} us", microseconds))) << microseconds << outcome.err;
}

TEST_F(HostProgram, ClinfoListsTheConfiguredDevice) {
  if (run_program({"clinfo", "--version"}).status != 0) GTEST_SKIP() << "no clinfo";
  expect("exec -- clinfo --list", 0, {"Platform #0: warpsim", "Device #0: warpsim h100"});
  expect("exec --set sm.count=77 -- clinfo --raw --prop CL_DEVICE_MAX_COMPUTE_UNITS", 0, {" 77\n"});
}

TEST_F(HostProgram, PassesItsOwnTests) {
  const Outcome outcome = warpsim("exec --quiet --threads 1 -- " + programs + "/opencl_host");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(HostProgram, AFaultNamesItsLine) {
  const Outcome outcome =
      warpsim("exec -- " + programs + "/opencl_host --gtest_also_run_disabled_tests --gtest_filter=*AFault*");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.out, "PASSED  ] 1 test")) << outcome.out;
  EXPECT_TRUE(has(outcome.err, "program.cl:2: out of bounds")) << outcome.err;
}

}  // namespace
}  // namespace warpsim::cli
