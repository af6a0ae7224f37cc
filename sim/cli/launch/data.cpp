#include "sim/cli/launch/data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <random>
#include <stdexcept>

#include "sim/cli/launch/npy.h"
#include "sim/config/input.h"

namespace warpsim::cli {
namespace {

constexpr uint64_t most_elements = uint64_t{1} << 48U;
constexpr size_t most_axes = 64;                 // As in NumPy.
constexpr Number default_random_integers = 100;  // Fits every type, and sums of many do not overflow.

template <class Generator>
Data generated(const Layout& layout, Generator first) {
  return {layout, [element = layout.element, first](std::span<std::byte> bytes) {
            Generator next = first;
            for (size_t i = 0; i < bytes.size(); i += element->bytes) element->store(&bytes[i], next());
          }};
}

// Uniform from `low` up to, but not including, `high`.
Data random_data(const Layout& layout, const std::vector<std::string>& words, uint64_t seed) {
  const Element& element = *layout.element;
  Number low = 0;
  Number high = element.is_float() ? 1 : default_random_integers;
  if (words.size() == 3) {
    low = element.stored(element.parse(words[1]));
    high = Element::named("f64").parse(words[2]);
  }
  // In doubles, because a long double's precision differs between hosts.
  const auto width = static_cast<double>(high - low);
  if ((words.size() != 1 && words.size() != 3) || !(low < high) || !std::isfinite(width))
    throw std::invalid_argument("expected random or random:LOW:HIGH, with LOW below HIGH");
  // The type must hold the top of the range too.
  static_cast<void>(element.parse(fmt::format("{:.0f}", std::ceil(high) - 1)));

  return generated(layout, [&element, low, high, width, engine = std::mt19937_64(seed)]() mutable {
    const double offset = static_cast<double>(engine() >> 11U) * 0x1p-53 * width;
    if (!element.is_float()) return low + std::floor(offset);
    const Number value = element.stored(static_cast<double>(low) + offset);
    return value < high ? value : low;
  });
}

Layout parse_layout(const std::string& text) {
  const std::vector<std::string> parts = config::split(text, 'x');
  Layout layout{&Element::named(parts.front())};
  for (size_t i = 1; i < parts.size(); ++i) {
    layout.shape.push_back(config::whole(config::parse_number(parts[i])).value_or(0));
    if (layout.shape.back() == 0)
      throw std::invalid_argument(fmt::format("'{}' is not a length of 1 or more", parts[i]));
  }
  static_cast<void>(layout.count());
  return layout;
}

Data described_data(const Layout& layout, const std::string& contents, uint64_t seed) {
  if (contents == "iota") return generated(layout, [index = Number{0}]() mutable { return index++; });
  if (const auto words = config::split(contents, ':'); words.front() == "random")
    return random_data(layout, words, seed);
  const bool is_word = std::ranges::all_of(contents, [](unsigned char c) { return std::isalpha(c) != 0; });
  if (is_word && !contents.starts_with("inf") && contents != "nan") {
    throw std::invalid_argument(fmt::format("expected a number, a list of them, iota or random, not '{}'{}", contents,
                                            config::did_you_mean(contents, {"iota", "random"})));
  }
  return data_from(layout, config::split(contents, ','));
}

}  // namespace

uint64_t Layout::count() const {
  if (shape.size() > most_axes) throw std::invalid_argument(fmt::format("it has more than {} axes", most_axes));
  uint64_t product = 1;
  for (const uint64_t length : shape) {
    if (length != 0 && product > most_elements / length) throw std::invalid_argument(text() + " is too large");
    product *= length;
  }
  return product;
}

std::string Layout::text() const {
  std::string result(element->name);
  for (const uint64_t length : shape) result += fmt::format("x{}", length);
  return result;
}

std::vector<std::byte> Data::contents() const {
  std::vector<std::byte> bytes(layout.bytes());
  if (fill) fill(bytes);
  return bytes;
}

Data data_from(const Layout& layout, const std::vector<std::string>& values) {
  if (values.size() != 1 && values.size() != layout.count()) {
    throw std::invalid_argument(
        fmt::format("{} holds {}, but {} values are given", layout.text(), layout.count(), values.size()));
  }
  std::vector<Number> numbers;
  for (const std::string& value : values) numbers.push_back(layout.element->parse(value));
  if (numbers.size() == 1 && numbers[0] == 0 && !std::signbit(numbers[0])) return {layout};
  return generated(layout,
                   [numbers, index = size_t{0}]() mutable { return numbers[std::min(index++, numbers.size() - 1)]; });
}

Data parse_data(const std::string& text, const std::string& folder, uint64_t seed) {
  const std::string words = config::lower_case(text);
  if (words.ends_with(".npy")) return read_npy(std::filesystem::path(folder) / text);
  if (words.ends_with(".npz"))
    throw std::invalid_argument("a .npz file is an archive; unzip it, and name one of the .npy files in it");
  const size_t equals = words.find('=');
  if (equals == std::string::npos) {
    throw std::invalid_argument("expected a scalar (i32=1000), a buffer (f32x1000=iota, =random or =0) or a .npy file");
  }
  return described_data(parse_layout(words.substr(0, equals)), std::string(config::trim(words.substr(equals + 1))),
                        seed);
}

}  // namespace warpsim::cli
