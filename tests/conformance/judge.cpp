// Compares a case's results with what the GPU gave.
#include "tests/conformance/judge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace warpsim::conformance {
namespace {

// Each element is NaN where the GPU's is, and is otherwise near it.
bool agrees(const Case& test, uint64_t value, uint64_t expected) {
  if (value == expected || !test.approximate) return value == expected;
  const Kind& kind = *test.outputs.front();
  const uint64_t sign = uint64_t{1} << (kind.bits - 1);
  const uint64_t infinity = sign - (sign >> kind.exponent_bits);
  const auto single = [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  for (unsigned shift = 0; shift < kind.bits * kind.elements; shift += kind.bits) {
    const uint64_t a = value >> shift & (2 * sign - 1);
    const uint64_t b = expected >> shift & (2 * sign - 1);
    if (a != b && (a % sign > infinity || b % sign > infinity)) return false;
    const bool within_error = test.error > 0 && std::abs(single(a) - single(b)) <= test.error;
    if (std::max(a, b) - std::min(a, b) > test.ulps && !within_error) return false;
  }
  return true;
}

}  // namespace

Judge::Judge(const Suite& suite, const std::string& folder) {
  std::ifstream file(folder + "/expected.txt");
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    uint64_t key = 0;
    if (!(words >> std::hex >> key) || expected_.contains(key)) continue;
    for (uint64_t value = 0; words >> value;) expected_[key].push_back(value);
  }
  size_t column = 0;
  for (const Batch& batch : suite.batches()) {
    for (const Case& test : batch.cases) {
      first_columns_[&test] = column;
      column += test.outputs.size();
    }
  }
}

std::string Judge::verdict(const Case& test, std::span<const uint64_t> outputs) const {
  const auto expected = expected_.find(test.key());
  if (expected == expected_.end()) return "has not been recorded";
  const auto same = [&](uint64_t value, uint64_t recorded) { return agrees(test, value, recorded); };
  if (std::ranges::equal(summarise(test, outputs), expected->second, same)) return "";
  return "differs" + wrong_values(test, outputs);
}

std::string Judge::wrong_values(const Case& test, std::span<const uint64_t> outputs) const {
  const char* path = std::getenv("GPU_VALUES");
  if (path == nullptr) return "";
  std::vector<uint64_t> recorded(outputs.size());
  std::ifstream(path, std::ios::binary)
      .seekg(static_cast<std::streamoff>(first_columns_.at(&test) * threads * sizeof(uint64_t)))
      .read(reinterpret_cast<char*>(recorded.data()), static_cast<std::streamsize>(outputs.size_bytes()));
  std::vector<size_t> wrong;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!agrees(test, outputs[i], recorded[i])) wrong.push_back(i);
  }
  std::string text = fmt::format(" in {} values", wrong.size());
  constexpr size_t shown = 4;
  for (size_t k = 0; k < wrong.size(); k += (wrong.size() + shown - 1) / shown) {
    const size_t i = wrong[k];
    std::vector<uint64_t> inputs;
    inputs.reserve(test.inputs.size());
    for (const Column& column : test.inputs) inputs.push_back(input_value(column, i % threads));
    text += fmt::format("\n      thread {} output {} of ({:x}) is {:x}, not {:x}", i % threads, i / threads,
                        fmt::join(inputs, " "), outputs[i], recorded[i]);
  }
  return text;
}

}  // namespace warpsim::conformance
