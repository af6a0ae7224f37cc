// The conformance suite: PTX snippets, the kernels made from them, and their inputs.
//
// Each line of cases/*.txt is a pattern for snippets, and an indented line continues the one above.
//   <a|b>     Each alternative in turn. $1 to $9 repeat the choice made in the first to ninth of them.
//   ?f32      A register with a value of that kind (see inputs.cpp); ?f32*4 is a vector of matrix elements.
//   =f32      A register whose value is checked; =f32*4 is a vector of them.
//   ~ N [E]   At the end: results may be N units in the last place, or E, from the GPU's. Otherwise they are exact.
// Scratch registers are %h0, %t0-7, %u0-7, %w0 and %q0. %thread, %block and %lane are what they say. %global and
// %shared point to 32 bytes of the thread's own, and %global_warp and %shared_warp to those of its warp's first lane.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/conformance/inputs.h"

namespace warpsim::conformance {

inline constexpr unsigned block_threads = 128;
inline constexpr unsigned scratch_bytes = 32;  // Per thread.

struct Case {
  std::string name;  // The snippet, as written.
  std::string code;  // With its loads and stores, less the offsets of its outputs' columns.
  std::vector<Column> inputs;
  std::vector<const Kind*> outputs;
  bool approximate = false;
  uint64_t ulps = 0;
  double error = 0;

  // Stands for its name in expected.txt.
  [[nodiscard]] uint64_t key() const;
};

// A kernel takes the addresses of the inputs, its outputs and the scratch memory. Inputs and outputs are columns, with
// 8 bytes for each thread.
struct Batch {
  std::string kernel;
  std::span<const Case> cases;

  [[nodiscard]] size_t output_columns() const;
};

class Suite {
 public:
  // Reads `folder`/cases.
  explicit Suite(const std::string& folder);

  [[nodiscard]] const std::vector<Batch>& batches() const { return batches_; }
  [[nodiscard]] std::vector<uint64_t> inputs() const;

 private:
  Case compile(const std::string& snippet);

  std::vector<Column> columns_;
  std::vector<Case> cases_;
  std::vector<Batch> batches_;
};

std::string to_ptx(std::span<const Batch> batches);

// What is kept of a case's output columns: a digest or, for an approximate one, a sample of the values.
std::vector<uint64_t> summarise(const Case& test, std::span<const uint64_t> outputs);

}  // namespace warpsim::conformance
