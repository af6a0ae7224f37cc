#include "sim/debug/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/debug/expression.h"

namespace warpsim::debug {

Format::Format(std::string_view text) {
  constexpr uint64_t most_values = 65536;
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits != 0)
    count =
        config::at_place("the count", [&] { return config::parse_integer(text.substr(0, digits), 1, most_values); });
  text.remove_prefix(digits);
  if (text.find_first_of("0123456789") != std::string_view::npos) {
    element = &Element::named(text);
    return;
  }
  for (const char c : text) {
    if (const size_t size = std::string_view("bhwg").find(c); size != std::string_view::npos) {
      bytes = 1U << size;
    } else if (std::string_view("xdutfci").find(c) != std::string_view::npos) {
      letter = c;
    } else {
      throw std::invalid_argument(fmt::format(
          "/{}: the formats are x, d, u, t, f and c, with a size b, h, w or g; or a type such as f16", text));
    }
  }
}

const Element& Format::shown_as(const Element& type) const {
  if (element != nullptr) return *element;
  const uint32_t size = bytes != 0 ? bytes : letter == 'c' ? 1 : type.bytes;
  if (size == type.bytes && (letter == 0 || (letter == 'f' && type.is_float()))) return Element::named(type.name);
  const char kind = letter == 'f' && size != 1 ? 'f' : letter == 'd' || letter == 0 ? 'i' : 'u';
  return Element::named(fmt::format("{}{}", kind, 8 * size));
}

std::string Format::text(std::optional<Number> value, const Element& type) const {
  if (!value) return "?";
  const Element& shown = shown_as(type);
  const Number number = from_bits(bits_of(*value, type), shown);
  if (letter == 'x') return fmt::format("{:#0{}x}", wrapped(number), 2 + 2 * shown.bytes);
  if (letter == 't') return fmt::format("{:0{}b}", wrapped(number), 8 * shown.bytes);
  if (letter == 'c' && number >= ' ' && number <= '~') return fmt::format("'{}'", static_cast<char>(number));
  return shown.format(number);
}

}  // namespace warpsim::debug
