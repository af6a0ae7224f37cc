#include "sim/cli/launch/compare.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/report/wording.h"

namespace warpsim::cli {
namespace {

constexpr uint64_t mismatches_shown = 5;

bool agree(Number actual, Number wanted, Tolerance tolerance) {
  if (actual == wanted || (std::isnan(actual) && std::isnan(wanted))) return true;
  return std::isfinite(wanted) &&
         std::abs(actual - wanted) <= tolerance.absolute + tolerance.relative * std::abs(wanted);
}

}  // namespace

double parse_tolerance(const std::string& text) {
  const double value = config::parse_number(text).value_or(-1);
  if (value < 0)
    throw std::invalid_argument(fmt::format("expected a tolerance of 0 or more, such as 1e-5, not '{}'", text));
  return value;
}

std::string index_text(const Layout& layout, uint64_t index) {
  std::vector<uint64_t> position(layout.shape.size());
  for (size_t axis = position.size(); axis-- > 0; index /= layout.shape[axis])
    position[axis] = index % layout.shape[axis];
  return fmt::format("[{}]", fmt::join(position, ", "));
}

std::string mismatches(const Layout& layout, std::span<const std::byte> result, const Data& expected,
                       Tolerance tolerance) {
  const Element& element = *layout.element;
  const Element& reference = *expected.layout.element;
  const std::vector<std::byte> wanted_bytes = expected.contents();
  const uint64_t count = layout.count();
  uint64_t wrong = 0;
  Number largest = 0;
  std::string first;
  for (uint64_t i = 0; i < count; ++i) {
    const Number actual = element.load(&result[i * element.bytes]);
    const Number given = reference.load(&wanted_bytes[i * reference.bytes]);
    const Number wanted = element.is_float() ? element.stored(given) : given;
    if (agree(actual, wanted, tolerance)) continue;
    largest = std::max(largest, std::abs(actual - wanted));
    if (wrong++ < mismatches_shown) {
      first +=
          fmt::format("\n  {} is {}, not {}", index_text(layout, i), element.format(actual), reference.format(given));
    }
  }
  if (wrong == 0) return "";
  return fmt::format("{} of {} differ{} (rtol {:g}, atol {:g}){}", report::with_commas(wrong),
                     report::counted(count, "element"), largest == 0 ? "" : fmt::format(", by up to {:.3g}", largest),
                     tolerance.relative, tolerance.absolute, first);
}

}  // namespace warpsim::cli
