// Compares a case's results with what the GPU gave.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tests/conformance/suite.h"

namespace warpsim::conformance {

class Judge {
 public:
  // Reads `folder`/expected.txt. If GPU_VALUES names the values.bin of a recording, verdicts show wrong values too.
  Judge(const Suite& suite, const std::string& folder);

  // Empty if the case passes.
  [[nodiscard]] std::string verdict(const Case& test, std::span<const uint64_t> outputs) const;

 private:
  [[nodiscard]] std::string wrong_values(const Case& test, std::span<const uint64_t> outputs) const;

  std::map<uint64_t, std::vector<uint64_t>> expected_;  // By Case::key.
  std::map<const Case*, size_t> first_columns_;         // In values.bin.
};

}  // namespace warpsim::conformance
