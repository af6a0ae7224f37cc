// A sweep's results as tables. Nothing in the CSV files depends on the host, or on how the points came to be run.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "sim/sweep/summary.h"

namespace warpsim::sweep {

// Throws std::invalid_argument if a varied key has the name of a column, or a plot names none.
void check_columns(const Design& design);

// CSV, with a row for each launch of each point, and one for each point that failed.
void write_launches(const Summary& summary, std::ostream& out);
// CSV, with a row for each point, and then one for each variant's geometric mean.
void write_totals(const Summary& summary, std::ostream& out);
// Each point's outcome and folder, and the means.
void write_json(const Summary& summary, std::ostream& out);

// For people: rows of cells, the headings first. The first `labels` columns are text, and the rest are figures.
struct Table {
  std::vector<Words> rows;
  size_t labels = 0;
};
Table overview_of(const Summary& summary);
std::string to_text(const Table& table);

}  // namespace warpsim::sweep
