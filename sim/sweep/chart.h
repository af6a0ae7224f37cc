// Bar and line charts as SVG that stands alone: black on white, in colours and marks that survive print.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpsim::sweep {

struct Series {
  enum class Role : unsigned char {
    plain,
    baseline,    // Grey, so that the others have the same colours with it and without.
    mean,        // Drawn in black, and bolder.
    background,  // One of too many to tell apart, which share a line in the legend.
  };

  std::string name;
  std::vector<std::optional<double>> values;  // For each category.
  Role role = Role::plain;
};

struct Chart {
  enum class Kind : unsigned char { bars, lines };

  // How many plain series can be told apart.
  static constexpr size_t most_series = 7;

  Kind kind = Kind::bars;
  std::string x_title;
  std::string y_title;
  std::vector<std::string> categories;  // Lines are drawn to scale if all are numbers or sizes.
  std::vector<Series> series;
  double origin = 0;            // The value that bars grow from. The scale always includes it.
  bool ends_with_mean = false;  // The last category is set apart.
};

std::string to_svg(const Chart& chart);

}  // namespace warpsim::sweep
