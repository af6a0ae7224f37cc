// Each route is the other's oracle: the kernels of data/routes.cu must do the same through both, however they are
// built.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>

#include "isa/binary/tools.h"
#include "sim/exec/functional.h"
#include "tests/isa/binary/support.h"
#include "tests/run_program.h"

namespace warpsim::isa {
namespace {

struct Outcome {
  std::vector<uint32_t> words;
  std::string printed;
};

Outcome run(exec::Environment& environment, const exec::LoadedKernel& kernel) {
  Outcome outcome{.words = std::vector<uint32_t>(4096)};
  std::ranges::generate(outcome.words, std::mt19937());  // NOLINT(bugprone-random-generator-seed): the same each time.
  environment.print = [&](std::string_view text) { outcome.printed += text; };
  const size_t size = std::span(outcome.words).size_bytes();
  const exec::Address address = environment.memory.allocate(size, exec::Allocation::Kind::device).value_or(0);
  std::byte* const device = environment.memory.bytes(address, size).data();
  std::memcpy(device, outcome.words.data(), size);

  const auto argument = std::as_bytes(std::span(&address, 1));
  exec::Launch launch(environment,
                      {.kernel = &kernel,
                       .grid = {2},
                       .block = {64},
                       .arguments = {argument.begin(), argument.end()},
                       .cooperative = true},
                      1);
  EXPECT_TRUE(exec::FunctionalRun(environment, launch, 2, 0).advance(50'000'000));
  std::memcpy(outcome.words.data(), device, size);
  return outcome;
}

std::map<std::string, Outcome> run_all(const std::string& image, CodeChoice choice) {
  exec::Environment environment(1 << 30);
  exec::Module module(load_fat_binary({bytes_of(image)}, "routes", choice), environment.memory);
  std::map<std::string, Outcome> outcomes;
  for (size_t index = 0; const Signature& kernel : module.program().kernels()) {
    EXPECT_NO_THROW(outcomes[kernel.name] = run(environment, module.kernel(index++))) << kernel.name;
  }
  return outcomes;
}

std::string compile(const std::string& flags) {
  const ScratchFolder folder;
  const std::string output = folder.path("routes.fatbin");
  std::vector<std::string> words{binary::find_tool("nvcc").value_or(""), "-arch=sm_90", "-fatbin", "-w", "-fmad=false"};
  if (!flags.empty()) std::ranges::copy(config::split(flags, ' '), std::back_inserter(words));
  words.insert(words.end(), {fmt::format("{}routes.cu", data_folder), "-o", output});
  const warpsim::Outcome compiled = run_program(words);
  EXPECT_EQ(compiled.status, 0) << compiled.err;
  return read_file(output);
}

TEST(BothRoutes, Agree) {
  if (!binary::find_tool("nvcc") || !binary::find_tool("nvdisasm")) GTEST_SKIP() << "needs nvcc and nvdisasm";
  const std::map<std::string, Outcome> expected = run_all(compile(""), CodeChoice::ptx);
  ASSERT_FALSE(expected.empty());
  for (const std::string flags : {"-lineinfo", "-G", "-rdc=true -dlink"}) {
    std::map<std::string, Outcome> outcomes = run_all(compile(flags), CodeChoice::machine);
    for (const auto& [kernel, wanted] : expected) {
      const Outcome& outcome = outcomes[kernel];
      const auto [ours, theirs] = std::ranges::mismatch(outcome.words, wanted.words);
      const auto word = theirs - wanted.words.begin();
      EXPECT_TRUE(theirs == wanted.words.end())
          << kernel << " with " << flags << " differs in word " << word % 32 << " of thread " << word / 32;
      EXPECT_EQ(outcome.printed, wanted.printed) << kernel << " with " << flags;
    }
  }
}

}  // namespace
}  // namespace warpsim::isa
