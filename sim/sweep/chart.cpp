#include "sim/sweep/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "sim/config/input.h"
#include "sim/report/html/frame.h"
#include "sim/report/wording.h"

namespace warpsim::sweep {
namespace {

// The first six are from Okabe and Ito's palette for colour-blind readers.
constexpr std::array<const char*, Chart::most_series> colours{"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                                              "#cc79a7", "#56b4e9", "#6b4c9a"};
constexpr std::array<const char*, Chart::most_series> marks{"m-3.3 0a3.3 3.3 0 1 0 6.6 0a3.3 3.3 0 1 0-6.6 0",
                                                            "m-3-3h6v6h-6z",
                                                            "m0-4.2l4 7h-8z",
                                                            "m0-4.2l4.2 4.2l-4.2 4.2l-4.2-4.2z",
                                                            "m0 4.2l4-7h-8z",
                                                            "m4.2 0l-7 4v-8z",
                                                            "m-4.2 0l7 4v-8z"};

constexpr double line_height = 17;
constexpr double plot_height = 210;
constexpr double least_plot_width = 380;

std::string shown(const std::string& text) { return report::fitted(text, 60); }

// An estimate, for the widest of the usual sans-serif faces at 12 pixels.
double width_of(const std::string& text) { return 7.2 * static_cast<double>(shown(text).size()); }

std::string text_at(double x, double y, const std::string& text, std::string_view anchor, std::string_view more = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)"
                     "\n",
                     x, y, anchor, more, html::escaped(shown(text)));
}

std::string turned(double degrees, double x, double y) {
  return fmt::format(R"~( transform="rotate({} {:.1f} {:.1f})")~", degrees, x, y);
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour, std::string_view more = "") {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"{}/>)"
                     "\n",
                     x1, y1, x2, y2, colour, more);
}

// The vertical scale, in steps of 1, 2 or 5 times a power of ten.
struct Scale {
  explicit Scale(const Chart& chart) : low(chart.origin), high(chart.origin) {
    for (const Series& series : chart.series) {
      for (const std::optional<double>& value : series.values) {
        low = std::min(low, value.value_or(low));
        high = std::max(high, value.value_or(high));
      }
    }
    // Room for the labels on bars, and no great show of a difference that is next to nothing.
    const double room = std::max(0.08 * (high - low), chart.origin == 0 ? (high == 0 ? 1 : 0) : 0.005);
    high += room;
    if (chart.origin != 0) low = std::max(low - room, 0.0);
    const double rough = (high - low) / 7;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    low = std::floor(low / step) * step;
    high = std::ceil(high / step) * step;
  }

  [[nodiscard]] std::string label(double value, int more_decimals = 0) const {
    constexpr std::array suffixes{"", "k", "M", "G", "T"};
    const int thousands = high < 1e4 || value == 0 ? 0 : std::min(static_cast<int>(std::log10(high) / 3), 4);
    const double unit = std::pow(1000, thousands);
    const int decimals = std::max(0, more_decimals - static_cast<int>(std::floor(std::log10(step / unit) + 1e-9)));
    return fmt::format("{:.{}f}{}", value / unit, decimals, suffixes.at(thousands));
  }

  double low;
  double high;
  double step = 1;
};

// Where each category is, from 0 to 1. Numbers are to scale: a logarithmic one, if that spaces them more evenly.
std::vector<double> places_of(const Chart& chart) {
  const auto widest_gap = [](std::vector<double> values) {
    std::ranges::sort(values);
    const double span = values.back() - values.front();
    std::adjacent_difference(values.begin(), values.end(), values.begin());
    return *std::max_element(values.begin() + 1, values.end()) / span;
  };
  std::vector<double> places;
  std::vector<double> logarithms;
  for (const std::string& category : chart.categories) {
    const std::optional<double> number = config::parse_size(category);
    if (number) places.push_back(*number);
    if (number > 0.0) logarithms.push_back(std::log(number.value_or(1)));
  }
  const size_t count = chart.categories.size();
  if (chart.kind == Chart::Kind::bars || places.size() != count ||
      std::ranges::min(places) == std::ranges::max(places)) {
    places.resize(count);
    for (size_t i = 0; i < count; ++i) places[i] = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
    return places;
  }
  if (logarithms.size() == count && widest_gap(logarithms) < widest_gap(places)) places = logarithms;
  const auto [least, most] = std::ranges::minmax(places);
  for (double& place : places) place = 0.05 + 0.9 * (place - least) / (most - least);
  return places;
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart)
      : chart_(chart), scale_(chart), places_(places_of(chart)), order_(places_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](size_t category) { return places_[category]; });
    const auto count = static_cast<double>(places_.size());
    if (has_bars()) width_ = std::max(width_, count * (8 * static_cast<double>(chart.series.size()) + 10));
    for (const std::string& category : chart.categories) label_width_ = std::max(label_width_, width_of(category));
    slanted_ = label_width_ + 6 > width_ / count && (has_bars() || label_width_ > 60);
    left_ = 34 + width_of(scale_.label(scale_.high));
    if (slanted_) left_ = std::max(left_, 0.72 * width_of(chart.categories.front()) - width_ * places_.front() + 8);
  }

  std::string svg() {
    draw_legend();
    draw_scale();
    for (size_t series = 0; series < chart_.series.size(); ++series) has_bars() ? draw_bars(series) : draw_line(series);
    if (chart_.origin != 0)
      body_ += line(left_, y(chart_.origin), left_ + width_, y(chart_.origin), "#000", R"( stroke-width="0.7")");
    const double height = draw_categories();
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
        R"(font-family="Helvetica, Arial, sans-serif" font-size="12" role="img">)"
        "\n"
        R"(<rect width="100%" height="100%" fill="#fff"/>)"
        "\n{2}</svg>\n",
        std::max(left_ + width_ + 16, right_), height, body_);
  }

 private:
  [[nodiscard]] bool has_bars() const { return chart_.kind == Chart::Kind::bars; }
  [[nodiscard]] double bottom() const { return top_ + plot_height; }
  [[nodiscard]] double x(size_t category) const { return left_ + width_ * places_[category]; }
  [[nodiscard]] double y(double value) const {
    return bottom() - plot_height * (value - scale_.low) / (scale_.high - scale_.low);
  }

  [[nodiscard]] std::string colour_of(size_t series) const {
    using enum Series::Role;
    const auto first = chart_.series.begin();
    const Series::Role role = chart_.series[series].role;
    if (role == plain)
      return colours.at(std::ranges::count(first, first + static_cast<ptrdiff_t>(series), plain, &Series::role));
    return role == mean ? "#000" : role == baseline ? "#999" : "#c4c4c4";
  }

  [[nodiscard]] std::string stroke_of(size_t series) const {
    const Series::Role role = chart_.series[series].role;
    return fmt::format(R"( fill="none" stroke-linejoin="round" stroke-width="{}")", role == Series::Role::plain  ? 1.6
                                                                                    : role == Series::Role::mean ? 2.4
                                                                                                                 : 1);
  }

  // A browser shows a title when the pointer rests on its shape.
  [[nodiscard]] std::string shape(size_t series, const std::string& outline, const std::string& title) const {
    return fmt::format(R"(<path d="{}" fill="{}"><title>{}</title></path>)"
                       "\n",
                       outline, colour_of(series), html::escaped(report::fitted(title, 200)));
  }

  [[nodiscard]] std::string mark(size_t series, double at_x, double at_y, const std::string& title) const {
    const Series::Role role = chart_.series[series].role;
    if (role == Series::Role::background) return "";
    return shape(series, fmt::format("M{:.1f} {:.1f}{}", at_x, at_y, marks.at(role == Series::Role::mean ? 0 : series)),
                 title);
  }

  [[nodiscard]] std::string title_of(size_t series, size_t category, double value) const {
    return fmt::format("{}, {}: {:.6g}", chart_.series[series].name, chart_.categories[category], value);
  }

  void draw_legend() {
    double at = left_;
    for (size_t series = 0; series < chart_.series.size(); ++series) {
      const bool shared = chart_.series[series].role == Series::Role::background;
      const std::string name = shared ? "each workload" : chart_.series[series].name;
      if (name.empty() || (shared && series != 0)) continue;
      if (at == left_ || at + 26 + width_of(name) > left_ + width_) {
        at = left_;
        top_ += line_height;
      }
      const double middle = top_ - 15;
      body_ += has_bars() ? shape(series, fmt::format("M{:.1f} {:.1f}h11v11h-11z", at + 9, middle - 5.5), name)
                          : line(at, middle, at + 20, middle, colour_of(series), stroke_of(series)) +
                                mark(series, at + 10, middle, name);
      body_ += text_at(at + 25, middle + 4, name, "start");
      at += 36 + width_of(name);
      right_ = std::max(right_, at);
    }
  }

  void draw_scale() {
    for (int i = 0; i <= std::lround((scale_.high - scale_.low) / scale_.step); ++i) {
      const double value = scale_.low + i * scale_.step;
      body_ += line(left_, y(value), left_ + width_, y(value), "#e4e4e4") +
               line(left_ - 4, y(value), left_, y(value), "#000");
      body_ += text_at(left_ - 7, y(value) + 4, scale_.label(value), "end");
    }
    const double title_x = left_ - width_of(scale_.label(scale_.high)) - 18;
    const double middle = top_ + plot_height / 2;
    body_ += text_at(title_x, middle, chart_.y_title, "middle", turned(-90, title_x, middle));
    body_ += line(left_, top_, left_, bottom(), "#000") + line(left_, bottom(), left_ + width_, bottom(), "#000");
    if (!chart_.ends_with_mean) return;
    const double between = (x(places_.size() - 2) + x(places_.size() - 1)) / 2;
    body_ += line(between, top_, between, bottom(), "#777", R"( stroke-dasharray="3 3")");
  }

  void draw_bars(size_t series) {
    const auto count = static_cast<double>(chart_.series.size());
    const double bar = std::min(0.78 * width_ / static_cast<double>(places_.size()) / count, 44.0);
    for (size_t category = 0; category < places_.size(); ++category) {
      const double start = x(category) + bar * (static_cast<double>(series) - count / 2);
      const std::optional<double> value = chart_.series[series].values[category];
      if (!value) {
        body_ += text_at(start + bar / 2, y(chart_.origin) - 3, "×", "middle", R"( fill="#777")");
        continue;
      }
      body_ += shape(series,
                     fmt::format("M{:.1f} {:.1f}h{:.1f}V{:.1f}H{:.1f}z", start + 0.4, y(chart_.origin), bar - 0.8,
                                 y(*value), start + 0.4),
                     title_of(series, category, *value));
      const std::string label = scale_.label(*value, 1);
      if (0.8 * width_of(scale_.label(scale_.high, 1)) <= bar)
        body_ += text_at(start + bar / 2, y(*value) + (*value < chart_.origin ? 11 : -4), label, "middle",
                         R"( font-size="10")");
    }
  }

  // A missing value breaks the line.
  void draw_line(size_t series) {
    constexpr size_t most_marks = 40;
    std::string outline;
    std::string points;
    bool joined = false;
    for (const size_t category : order_) {
      const std::optional<double> value = chart_.series[series].values[category];
      if (value) outline += fmt::format("{}{:.1f} {:.1f}", joined ? 'L' : 'M', x(category), y(*value));
      if (value && order_.size() <= most_marks)
        points += mark(series, x(category), y(*value), title_of(series, category, *value));
      joined = value.has_value();
    }
    body_ += fmt::format(R"(<path d="{}" stroke="{}"{}><title>{}</title></path>)"
                         "\n{}",
                         outline, colour_of(series), stroke_of(series),
                         html::escaped(shown(chart_.series[series].name)), points);
  }

  // Leaves out a label that would run into the one before. Returns the picture's height.
  double draw_categories() {
    double free_from = -left_;
    for (const size_t category : order_) {
      const std::string& label = chart_.categories[category];
      const double half = slanted_ ? 7 : width_of(label) / 2 + 2;
      if (x(category) - half < free_from) continue;
      free_from = x(category) + half;
      const std::string weight = chart_.ends_with_mean && category + 1 == order_.size() ? R"( font-weight="bold")" : "";
      body_ += line(x(category), bottom(), x(category), bottom() + 4, "#000");
      body_ += slanted_ ? text_at(x(category) + 4, bottom() + 14, label, "end",
                                  weight + turned(-45, x(category) + 4, bottom() + 14))
                        : text_at(x(category), bottom() + line_height, label, "middle", weight);
    }
    double height = bottom() + (slanted_ ? 24 + 0.71 * label_width_ : line_height + 8);
    if (chart_.x_title.empty()) return height;
    height += line_height + 2;
    body_ += text_at(left_ + width_ / 2, height - 8, chart_.x_title, "middle");
    return height;
  }

  const Chart& chart_;
  Scale scale_;
  std::vector<double> places_;
  std::vector<size_t> order_;  // The categories, from left to right.
  double width_ = least_plot_width;
  double label_width_ = 0;
  bool slanted_ = false;
  double left_ = 0;
  double top_ = 12;
  double right_ = 0;  // Of the legend.
  std::string body_;
};

}  // namespace

std::string to_svg(const Chart& chart) { return Drawing(chart).svg(); }

}  // namespace warpsim::sweep
