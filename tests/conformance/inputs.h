// The values that conformance cases run on. Changing any of them means recording the results again.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim::conformance {

// The first threads take every pair of edge values, and the rest take random ones.
inline constexpr unsigned threads = 3072;
inline constexpr unsigned max_edges = 45;

struct Kind {
  std::string_view name;
  std::string_view register_type;
  unsigned bits = 32;          // Of an element.
  unsigned elements = 1;       // In a register.
  unsigned exponent_bits = 0;  // 0 for an integer.
};

// Throws std::runtime_error if there is none.
const Kind& kind_named(std::string_view name);

struct Column {
  const Kind* kind = nullptr;
  unsigned position = 0;   // Among its case's inputs.
  bool in_matrix = false;  // Then few floats are infinite or NaN, since each would spoil a row or a column.

  bool operator==(const Column&) const = default;
};

uint64_t input_value(const Column& column, unsigned thread);

// SplitMix64's step.
uint64_t mixed(uint64_t value);

}  // namespace warpsim::conformance
