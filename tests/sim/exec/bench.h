// Runs kernels written in the text form, either functionally or as the timing model does: in windows, with logs.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/exec/core.h"

namespace warpsim::exec::test {

using Words = std::vector<uint32_t>;

struct Shape {
  isa::Dim3 block{32};
  isa::Dim3 grid;
  bool cooperative = false;
};

Words words_of(uint32_t count, const std::function<uint32_t(uint32_t)>& value);

// Calls `body` once for each set of vector instructions that this host has.
void on_each_target(const std::function<void()>& body);

class Bench {
 public:
  explicit Bench(Core::Mode mode);

  Address upload(const Words& words, const std::string& name = "data");
  [[nodiscard]] Words download(Address address) const;

  // Runs the text's kernel, with an `exit` after it. Its parameters are all 64 bits wide.
  void launch(const std::string& text, const Shape& shape, const std::vector<uint64_t>& arguments);
  // Runs `body` with the thread's number in the grid in r0, zero in r4, and `data` in r2:3. Returns each thread's r4.
  // The body starts on line 13 of test.isa and may jump to `end`. There are 4 KiB of shared memory.
  Words run(const std::string& body, const Shape& shape = {}, Address data = 0);
  std::optional<Fault> fault_of(const std::string& body, const Shape& shape = {}, Address data = 0);

  Environment environment{1ULL << 34U};
  std::string printed;
  // For timed runs: a block on each SM, all resident at once, and each warp issuing in every cycle.
  bool last_sm_first = false;
  std::vector<Access> accesses;
  uint64_t instruction_limit = 1'000'000;  // Then a Fault.

 private:
  void run_timed(Launch& launch);

  Core::Mode mode_;
};

// For tests that hold both functionally and timed.
class BothModes : public testing::TestWithParam<Core::Mode>, protected Bench {
 protected:
  BothModes() : Bench(GetParam()) {}
};

inline auto both_modes() { return testing::Values(Core::Mode::functional, Core::Mode::timed); }

}  // namespace warpsim::exec::test
