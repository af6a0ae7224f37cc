// Runs a kernel from `kernel_around`, and compares each thread's result.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <functional>

#include "sim/exec/functional.h"
#include "tests/isa/ptx/support.h"

namespace warpsim::isa::ptx {

inline constexpr uint32_t threads = 64;

using Reference = std::function<uint32_t(uint32_t thread)>;

inline void expect_results(std::vector<Source> sources, const Reference& expected, uint32_t n = 0,
                           const Options& options = {}) {
  exec::Environment environment(1ULL << 32U);
  exec::Module module(parse(std::move(sources), options), environment.memory);
  std::array<uint32_t, threads> results{};
  const exec::Address out = environment.memory.allocate(sizeof results, exec::Allocation::Kind::device, "out").value();
  const std::array<uint64_t, 2> arguments{out, n};
  const std::span bytes = std::as_bytes(std::span(arguments)).first(12);
  exec::Launch launch(environment, {&module.kernel(0), {}, {threads}, 0, {bytes.begin(), bytes.end()}}, 1);
  ASSERT_TRUE(exec::FunctionalRun(environment, launch, 1, 0).advance(1'000'000));
  std::memcpy(results.data(), environment.memory.bytes(out, sizeof results).data(), sizeof results);
  for (uint32_t thread = 0; thread < threads; ++thread)
    ASSERT_EQ(results[thread], expected(thread)) << "thread " << thread;
}

inline void expect_results(const std::string& declarations, const std::string& body, const Reference& expected,
                           uint32_t n = 0) {
  expect_results({{kernel_around(body, declarations), "test.ptx"}}, expected, n);
}

}  // namespace warpsim::isa::ptx
