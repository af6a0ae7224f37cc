// A comparison as text for a terminal.
#include <fmt/core.h>

#include "sim/report/diff/diff.h"
#include "sim/report/wording.h"

namespace warpsim::diff {
namespace {

using report::fitted;

constexpr size_t label_width = 44;
constexpr size_t longest_line = 400;

std::string line(const std::string& label, const std::array<std::string, 2>& text, const std::string& change) {
  const std::string padded = fmt::format("{:<{}} {:>16} {:>16} {:>10}", fitted(label, label_width), label_width,
                                         fitted(text[0], longest_line), fitted(text[1], longest_line), change);
  return padded.substr(0, padded.find_last_not_of(' ') + 1) + "\n";
}

std::string table_text(const Table& table, bool everything) {
  std::string rows;
  for (const Row& row : table.rows) {
    if (everything || !row.minor) rows += line("  " + row.label, row.text, row.change);
  }
  return rows.empty() ? "" : "\n" + line(table.title, {"Before", "After"}, "Change") + rows;
}

}  // namespace

std::string to_text(const Comparison& comparison, bool everything) {
  std::string text = fmt::format("Before  {}\nAfter   {}\n\n{}.\n{}\n", fitted(comparison.sides[0], longest_line),
                                 fitted(comparison.sides[1], longest_line), comparison.verdict, comparison.evidence);
  for (const std::string& caveat : comparison.caveats) text += fmt::format("Note: {}\n", fitted(caveat, longest_line));
  for (const Table& table : comparison.overview) text += table_text(table, everything);

  for (const Detail& detail : comparison.details) {
    text += fmt::format("\n== {}\n", fitted(detail.title, longest_line));
    for (const Table& table : detail.tables) text += table_text(table, everything);
    if (!everything) break;
  }
  if (!everything)
    text += fmt::format("\n--all adds {}what hardly changed.\n",
                        comparison.details.size() > 1 ? "the other kernels, and " : "");
  return text;
}

}  // namespace warpsim::diff
