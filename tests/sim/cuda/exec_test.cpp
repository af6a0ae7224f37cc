// Runs the programs in programs/ under `warpsim exec`.
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "tests/run_program.h"

namespace warpsim::cuda {
namespace {

using Words = std::vector<std::string>;

std::string program(const std::string& name) { return PROGRAM_FOLDER "/" + name; }

bool has(const std::string& text, const std::string& phrase) { return text.find(phrase) != std::string::npos; }

class Exec : public testing::Test {
 protected:
  Outcome exec(const Words& options, const Words& command) {
    Words words{WARPSIM_PROGRAM, "exec", "--json", folder.path("report.json")};
    words.insert(words.end(), options.begin(), options.end());
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
    Outcome outcome = run_program(words);
    report = nlohmann::json::parse(config::read_file(folder.path("report.json")));
    return outcome;
  }

  ScratchFolder folder;
  nlohmann::json report;
};

class ExecCuda : public Exec {
 protected:
  void SetUp() override {
    if (access(program("api").c_str(), X_OK) != 0) GTEST_SKIP() << "nvcc was not on PATH when the tests were built";
  }

  void run_api_cases(const Words& options) {
    const Words cases = config::split(config::trim(exec({}, {program("api")}).out), '\n');
    ASSERT_GT(cases.size(), 1);
    for (const std::string& name : cases) {
      const Outcome outcome = exec(options, {program("api"), name});
      EXPECT_EQ(outcome.status, 0) << name << "\n" << outcome.out << outcome.err;
    }
  }
};

TEST_F(Exec, LeavesAProgramItsOutputAndStatus) {
  const Outcome outcome = exec({}, {"sh", "-c", "echo \"$0\"; exit 7", "--json"});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "--json\n");
  EXPECT_EQ(report["status"], "ok");
  EXPECT_EQ(report["launches"].size(), 0);
}

TEST_F(Exec, AProgramThatFailsBeforeTheChosenLaunchKeepsItsStatus) {
  for (const char* option : {"--time", "--capture"}) {
    const Outcome failed = exec({option, "0"}, {"sh", "-c", "exit 7"});
    EXPECT_EQ(failed.status, 7) << option;
    EXPECT_PRED2(has, failed.err, "no launch had that number");
    EXPECT_EQ(exec({option, "0"}, {"true"}).status, 2) << option;
  }
}

TEST_F(Exec, NamesAProgramThatIsMissing) {
  const Outcome outcome = exec({}, {"./no-such-program"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_PRED2(has, outcome.err, "no-such-program");
  EXPECT_EQ(report["status"], "bad_input");
}

TEST_F(Exec, RefusesCublasOnlyWhenItIsCalled) {
  EXPECT_EQ(exec({}, {program("cublas_user")}).status, 0);
  const Outcome outcome = exec({}, {program("cublas_user"), "call"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_PRED2(has, outcome.err, "warpsim does not simulate cuBLAS");
}

TEST_F(ExecCuda, ApiBehavesAsOnAnH100Timed) { run_api_cases({"--quiet"}); }

TEST_F(ExecCuda, ApiBehavesAsOnAnH100Functional) { run_api_cases({"--quiet", "--functional", "--code", "ptx"}); }

TEST_F(ExecCuda, ReportsHowAProgramEnded) {
  struct Ending {
    std::string name;
    int status;
    size_t launches;
    std::string out;
    std::string in_err;
  };
  const std::vector<Ending> endings{
      {"wild_pointer", 1, 2, "sticky\n", "check.h:"},
      {"misaligned", 1, 1, "sticky\n", "misaligned"},
      {"assertion", 1, 1, "sticky\n", "endings.cu:19: assertion: `value == 0`"},
      {"fault_at_exit", 1, 1, "", "append_digit"},
      {"fault_after_ignored_error", 1, 1, "", "Note: cudaMalloc returned cudaErrorMemoryAllocation"},
      {"print_at_exit", 0, 1, "hello from the device\n", "say_hello"},
      {"endless", 1, 1, "", "in block (0, 0, 0), the first still running\n  warp 0, at "},
      {"host_dereference", 1, 1, "", "host code dereferenced the device pointer"},
      {"crash", 128 + SIGSEGV, 1, "", "ended by a signal"},
      {"own_status", 42, 1, "", "append_digit"},
      {"ignored_error", 0, 0, "", "(2000, 1, 1)"},
      {"destroyed_graph", 0, 0, "", "the handle was destroyed"},
      {"fork", 0, 1, "", "append_digit"},
      {"unsupported_call", 2, 1, "", "cudaIpcGetMemHandle: warpsim does not simulate sharing between processes"},
      {"cluster", 2, 0, "", "cudaLaunchKernelExC: warpsim does not simulate thread block clusters"},
      {"kernel_with_clusters", 2, 0, "", "cluster"},
  };
  for (const Ending& ending : endings) {
    SCOPED_TRACE(ending.name);
    const Outcome outcome = exec({"--max-cycles", "100000"}, {program("endings"), ending.name});
    EXPECT_EQ(outcome.status, ending.status) << outcome.err;
    EXPECT_EQ(report["launches"].size(), ending.launches);
    EXPECT_EQ(outcome.out, ending.out);
    EXPECT_PRED2(has, outcome.err, ending.in_err);
  }
}

TEST_F(ExecCuda, AQuietCheckSaysThatALaunchWasRefused) {
  EXPECT_PRED2(has, exec({"--check", "--quiet"}, {program("endings"), "ignored_error"}).err, "(2000, 1, 1)");
  EXPECT_EQ(exec({"--quiet"}, {program("endings"), "ignored_error"}).err, "");
}

TEST_F(ExecCuda, HonoursLaunchBlocking) {
  EXPECT_EQ(exec({}, {program("endings"), "blocking_launch"}).out, "cudaSuccess\n");
  EXPECT_EQ(exec({}, {"env", "CUDA_LAUNCH_BLOCKING=1", program("endings"), "blocking_launch"}).out,
            "cudaErrorIllegalAddress\n");
}

TEST_F(ExecCuda, SaysWhenTheGpuRanUnasked) {
  EXPECT_PRED2(has, exec({}, {program("api"), "host_that_polls"}).err, "unasked");
}

TEST_F(ExecCuda, NoWaitShutsOutAnotherThread) {
  for (const char* name : {"wait_for_a_kernel_that_waits", "wait_beside_endless_launches", "blocked_callbacks"}) {
    const Outcome outcome = exec({"--threads", "1"}, {"timeout", "-s", "KILL", "120", program("endings"), name});
    EXPECT_EQ(outcome.status, 0) << name << "\n" << outcome.out << outcome.err;
    EXPECT_EQ(has(outcome.err, "A callback did not return"), name == std::string("blocked_callbacks")) << outcome.err;
  }
}

TEST_F(ExecCuda, RepeatsExactly) {
  const auto launches = [&] {
    exec({}, {program("api"), "captured_fork_and_join"});
    for (auto& launch : report["launches"]) launch.erase("host");
    return report["launches"];
  };
  const nlohmann::json first = launches();
  EXPECT_EQ(first.size(), 8);
  EXPECT_EQ(launches(), first);
}

// Each of the two processes makes 8 launches.
TEST_F(ExecCuda, CountsLaunchesInEachProcess) {
  const Words twice{"sh", "-c", "\"$0\" $1 && \"$0\" $1", program("api"), "captured_fork_and_join"};
  EXPECT_EQ(exec({"--time", "7"}, twice).status, 0);
  EXPECT_TRUE(report["launches"].at(15).contains("cycles"));
  EXPECT_PRED2(has, exec({"--time", "8"}, twice).err, "--time 8: no launch had that number");
}

TEST_F(ExecCuda, AnswersFromTheConfiguration) {
  const Outcome outcome = exec({"--set", "sm.count=7"}, {program("api"), "properties"});
  EXPECT_PRED2(has, outcome.out, "multiProcessorCount is 7, not 132");
}

TEST_F(ExecCuda, LoadsAndUnloadsALibraryOfLinkedDeviceCode) {
  for (const char* code : {"auto", "ptx"}) {
    const Outcome outcome =
        exec({"--code", code}, {"env", "LIBRARY=" + program("library.so"), program("endings"), "library"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_EQ(report["launches"].size(), 2);
  }
}

TEST_F(ExecCuda, RefusesDynamicParallelism) {
  const Outcome outcome = exec({}, {program("nested")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_PRED2(has, outcome.err, "dynamic parallelism");
}

TEST_F(ExecCuda, GivesTheFixForAStaticRuntime) {
  const Outcome outcome = exec({}, {program("endings_static"), "own_status"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_PRED2(has, outcome.err, "-cudart shared");
  EXPECT_PRED2(has, outcome.err, "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared");
}

TEST_F(ExecCuda, KeepsTheLaunchesOfEveryTestUnderCtest) {
  const std::string build = folder.path("build");
  for (const Words& step : {Words{"cmake", "-S", "examples/ctest", "-B", build}, Words{"cmake", "--build", build}}) {
    const Outcome outcome = run_program(step);
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
  const Outcome outcome = exec({"--require", "cycles<=20000"}, {"ctest", "--test-dir", build, "-j8"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_PRED2(has, outcome.out, "0 tests failed out of 8");
  std::set<std::string> programs;
  for (const auto& launch : report["launches"]) programs.insert(launch["program"].get<std::string>());
  EXPECT_EQ(report["launches"].size(), 8);
  EXPECT_EQ(programs.size(), 8);
}

}  // namespace
}  // namespace warpsim::cuda
