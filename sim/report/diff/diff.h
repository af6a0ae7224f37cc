// Two JSON reports side by side. A comparison is made of words and rows, which the text and the page only lay out.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpsim::diff {

// A report's launches: all, or one kernel's, or one.
struct Choice {
  std::string path;
  std::optional<std::string> kernel;
  std::optional<uint64_t> launch;
};

enum class Tone : uint8_t { neutral, good, bad };

struct Row {
  std::string label;
  std::string term;                 // Its name among html::meanings(), if it has one.
  std::array<std::string, 2> text;  // Before and after, as are all pairs here.
  std::string change = {};          // Empty if there is none, or the values are not numbers.
  Tone tone = Tone::neutral;
  std::array<double, 2> bars = {};  // From 0 to 1.
  bool minor = false;               // It hardly changed, and a short view may leave it out.
};

struct Table {
  std::string title;
  std::vector<Row> rows;
};

// A kernel that both reports have.
struct Detail {
  std::string title;
  std::vector<Table> tables;
};

struct Comparison {
  std::array<std::string, 2> sides;  // What each report is.
  std::string verdict;
  Tone tone = Tone::neutral;
  std::string evidence;
  std::vector<std::string> caveats;
  std::vector<Table> overview;
  std::vector<Detail> details;  // The greatest change first.
};

// Throws std::invalid_argument.
Comparison compare(const Choice& before, const Choice& after);

// Unless `everything` is wanted, one kernel's detail, without minor rows.
std::string to_text(const Comparison& comparison, bool everything);
std::string to_html(const Comparison& comparison);

}  // namespace warpsim::diff
