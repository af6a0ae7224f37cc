// The rows that compare one kernel's figures in two reports. Only this folder's sources include it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/report/diff/side.h"

namespace warpsim::diff {

// Nothing for a figure that a report does not have.
using Figure = std::optional<double>;

enum class Style : uint8_t { count, real, percent, bytes, nanoseconds };
enum class Better : uint8_t { neither, lower, higher };

struct Measure {
  std::string label;
  std::string term = {};
  Style style = Style::count;
  Better better = Better::neither;
};

Row row_of(const Measure& measure, Figure before, Figure after);

std::vector<Table> kernel_tables(const Totals& before, const Totals& after);

}  // namespace warpsim::diff
