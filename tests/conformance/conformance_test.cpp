// Runs every PTX form of the suite through each route, against what an H100 gave. ONLY=text picks cases by name.
#include <gtest/gtest.h>
#include <hwy/detect_targets.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <utility>

#include "isa/binary/fat_binary.h"
#include "isa/ops/binding.h"
#include "isa/ptx/ptx.h"
#include "isa/text.h"
#include "sim/exec/functional.h"
#include "tests/conformance/judge.h"

namespace warpsim::conformance {
namespace {

constexpr const char* folder = "tests/conformance";

bool is_wanted(const Case& test) {
  const char* only = std::getenv("ONLY");
  return only == nullptr || test.name.find(only) != std::string::npos;
}

// Lowered kernels have far more kinds of instruction than the text form's own tests.
void expect_round_trip(const isa::Kernel& kernel) {
  const std::vector<isa::Instruction> code = isa::parse_text(to_text(kernel), "printed.isa")->lower(0).code;
  ASSERT_EQ(code.size(), kernel.code.size());
  for (size_t i = 0; i < code.size(); ++i) {
    isa::Instruction printed = code[i];
    if (kernel.files.empty()) printed.source = {};  // It has the text's own lines instead.
    ASSERT_TRUE(printed == kernel.code[i]) << to_text(kernel.code[i]) << " does not round-trip";
  }
}

class Conformance : public testing::Test {
 protected:
  static const Suite& suite() {
    static const Suite instance(folder);
    return instance;
  }

  Conformance() {
    static const std::vector<uint64_t> values = suite().inputs();
    const auto bytes = std::as_bytes(std::span(values));
    inputs_ = allocate(bytes.size());
    std::ranges::copy(bytes, environment_.memory.bytes(inputs_, bytes.size()).begin());
  }

  // Throws if the kernel is refused or faults.
  void check(exec::Module& module, const Batch& batch) {
    const auto& kernels = module.program().kernels();
    const size_t index = std::ranges::find(kernels, batch.kernel, &isa::Signature::name) - kernels.begin();
    expect_round_trip(module.kernel(index).kernel);
    const std::vector<uint64_t> values = run(module.kernel(index), batch.output_columns());
    std::span rest(values);
    for (const Case& test : batch.cases) {
      fail(test, judge_.verdict(test, rest.first(test.outputs.size() * threads)));
      rest = rest.subspan(test.outputs.size() * threads);
    }
  }

  // If a batch does not run, its cases run singly, to find the ones to blame.
  void check_ptx(const Batch& batch) {
    try {
      exec::Module module(isa::ptx::parse({{to_ptx({&batch, 1}), "suite.ptx"}}), environment_.memory);
      check(module, batch);
    } catch (const std::exception& error) {
      if (batch.cases.size() == 1) return fail(batch.cases.front(), error.what());
      for (const Case& test : batch.cases) check_ptx({batch.kernel, {&test, 1}});
    }
  }

  void check_machine_code(std::span<const std::byte> image) {
    exec::Module module(isa::load_fat_binary({image}, "suite.fatbin", isa::CodeChoice::machine), environment_.memory);
    for (const Batch& batch : wanted_batches()) {
      try {
        check(module, batch);
      } catch (const std::exception& error) {
        fail(*std::ranges::find_if(batch.cases, is_wanted),
             "is in " + batch.kernel + ", which stopped: " + error.what());
      }
    }
  }

  static std::vector<Batch> wanted_batches() {
    std::vector<Batch> batches = suite().batches();
    std::erase_if(batches, [](const Batch& batch) { return std::ranges::none_of(batch.cases, is_wanted); });
    EXPECT_FALSE(batches.empty());
    return batches;
  }

  void TearDown() override { EXPECT_EQ(failure_count_, 0) << failures_; }

 private:
  exec::Address allocate(size_t bytes) {
    return environment_.memory.allocate(bytes, exec::Allocation::Kind::device).value();
  }

  std::vector<uint64_t> run(const exec::LoadedKernel& kernel, size_t columns) {
    std::vector<uint64_t> values(columns * threads);
    const size_t bytes = values.size() * sizeof(uint64_t);
    const std::array arguments{inputs_, allocate(bytes), scratch_};
    const auto argument_bytes = std::as_bytes(std::span(arguments));
    exec::Launch launch(environment_,
                        {.kernel = &kernel,
                         .grid = {threads / block_threads},
                         .block = {block_threads},
                         .arguments = {argument_bytes.begin(), argument_bytes.end()}},
                        1);
    constexpr uint64_t instruction_limit = 50'000'000;
    if (!exec::FunctionalRun(environment_, launch, 1, 0).advance(instruction_limit))
      throw std::runtime_error("it hangs");
    std::memcpy(values.data(), environment_.memory.bytes(arguments[1], bytes).data(), bytes);
    environment_.memory.free(arguments[1]);
    return values;
  }

  void fail(const Case& test, const std::string& verdict) {
    if (verdict.empty() || !is_wanted(test)) return;
    ++failure_count_;
    failures_ += test.name + "  " + verdict + '\n';
  }

  exec::Environment environment_{uint64_t{1} << 30};
  Judge judge_{suite(), folder};
  exec::Address inputs_ = 0;
  exec::Address scratch_ = allocate(size_t{threads} * scratch_bytes);
  int failure_count_ = 0;
  std::string failures_;
};

TEST_F(Conformance, PtxRoute) {
  for (const Batch& batch : wanted_batches()) check_ptx(batch);
}

TEST_F(Conformance, PtxRouteWithNarrowerVectors) {
  for (const int64_t allowed : {int64_t{HWY_AVX2}, int64_t{0}}) {
    const int64_t supported = std::exchange(isa::ops::vector_targets(), isa::ops::vector_targets() & allowed);
    for (const Batch& batch : wanted_batches()) check_ptx(batch);
    isa::ops::vector_targets() = supported;
  }
}

TEST_F(Conformance, MachineRoute) {
  std::ifstream file(SUITE_FAT_BINARY, std::ios::binary);
  if (!file) GTEST_SKIP() << "nvcc was not found when the build was configured";
  const std::string image(std::istreambuf_iterator<char>(file), {});
  check_machine_code(std::as_bytes(std::span(image)));
}

}  // namespace
}  // namespace warpsim::conformance
