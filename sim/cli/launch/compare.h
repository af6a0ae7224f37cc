// Results against what was expected.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "sim/cli/launch/data.h"

namespace warpsim::cli {

// As in numpy.isclose, a value may be off by absolute + relative * |expected|.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

// Throws std::invalid_argument, with no place.
double parse_tolerance(const std::string& text);

// Empty if they agree; otherwise how many differ, and the first few. The counts must be equal.
// Expected floats are first rounded to the result's type, and NaN agrees with NaN.
std::string mismatches(const Layout& layout, std::span<const std::byte> result, const Data& expected,
                       Tolerance tolerance);

// "[3, 17]"
std::string index_text(const Layout& layout, uint64_t index);

}  // namespace warpsim::cli
