// Reads the words, numbers and punctuation of one line of the text form.
#include "isa/text/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "isa/float_formats.h"
#include "isa/names.h"
#include "isa/types.h"

namespace warpsim::isa::text {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || is_capital(c) || c == '_' || c == '$';
}

template <class Number>
Number convert(std::string_view text, auto... base) {
  Number value{};
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value, base...);
  if (error == std::errc::result_out_of_range) throw std::invalid_argument(fmt::format("{} is out of range", text));
  if (error != std::errc() || end != last) throw std::invalid_argument(fmt::format("`{}` is not a number", text));
  return value;
}

uint64_t float_bits(std::string_view text, Type type) {
  if (type == Type::f64 || type == Type::b64) return std::bit_cast<uint64_t>(convert<double>(text));
  if (type == Type::f32 || type == Type::b32) return std::bit_cast<uint32_t>(convert<float>(text));
  if (!is_half(type)) throw std::invalid_argument(fmt::format("{} cannot be a .{}", text, name_of(type)));
  const FloatFormat format = element_of(type) == Type::f16 ? f16_format : bf16_format;
  const uint32_t half = narrow(convert<double>(text), format, Rounding::nearest_even);
  return is_pair(type) ? half << 16 | half : half;
}

}  // namespace

bool is_word(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word_character);
}

std::string_view case_hint(std::string_view word) {
  return std::ranges::any_of(word, is_capital) ? " (the instruction set's names are in lower case)" : "";
}

void Scanner::skip_blanks() { take(rest_.find_first_not_of(" \t\r")); }

std::string_view Scanner::take(size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  return taken;
}

bool Scanner::at_end() { return at("//") || at("#") || rest_.empty(); }

bool Scanner::at_number() {
  const size_t first = at("-") ? 1 : 0;
  return first < rest_.size() && is_digit(rest_[first]);
}

bool Scanner::at(std::string_view symbol) {
  skip_blanks();
  return rest_.starts_with(symbol);
}

bool Scanner::accept(std::string_view symbol) { return at(symbol) && !take(symbol.size()).empty(); }

void Scanner::expect(std::string_view symbol) {
  if (!accept(symbol)) throw expected(fmt::format("`{}`", symbol));
}

std::invalid_argument Scanner::expected(std::string_view what) {
  if (at_end()) return std::invalid_argument(fmt::format("expected {} before the end of the line", what));
  if (rest_.front() < ' ' || rest_.front() > '~') {
    return std::invalid_argument(fmt::format("expected {}, but found the byte {:#04x}; save the file as ASCII", what,
                                             static_cast<uint8_t>(rest_.front())));
  }
  return std::invalid_argument(fmt::format("expected {} at `{}`", what, rest_.substr(0, rest_.find_first_of(" \t\r"))));
}

std::string_view Scanner::word() {
  skip_blanks();
  const std::string_view taken = take(std::ranges::find_if_not(rest_, is_word_character) - rest_.begin());
  if (taken.empty()) throw expected("a name");
  return taken;
}

std::string Scanner::name() {
  if (!accept("\"")) return std::string(word());
  std::string text;
  while (!rest_.empty() && rest_.front() != '"') {
    const std::string_view next = take(rest_.front() == '\\' ? 2 : 1);
    text += next == "\\n" ? '\n' : next.back();
  }
  expect("\"");
  return text;
}

uint64_t Scanner::bounded(uint64_t limit) {
  const bool negative = at("-");
  const std::string_view start = rest_;
  const uint64_t value = literal(Type::u64);
  if (negative || value > limit) {
    throw std::invalid_argument(
        fmt::format("{} is not from 0 to {}", start.substr(0, start.size() - rest_.size()), limit));
  }
  return value;
}

uint64_t Scanner::literal(Type type) {
  if (!at_number()) throw expected("a number");
  const bool negative = at("-");
  const size_t first_digit = negative ? 1 : 0;
  const bool hexadecimal = rest_.substr(first_digit, 2) == "0x" || rest_.substr(first_digit, 2) == "0X";
  size_t length = first_digit + 1;
  for (; length < rest_.size(); ++length) {
    const char next = rest_[length];
    const bool after_exponent = !hexadecimal && (rest_[length - 1] == 'e' || rest_[length - 1] == 'E');
    const bool exponent_sign = after_exponent && (next == '-' || next == '+');
    if (!is_word_character(next) && next != '.' && !exponent_sign) break;
  }
  const std::string_view text = take(length);
  if (!hexadecimal && (is_float(type) || text.find_first_of(".eE") != std::string_view::npos)) {
    return float_bits(text, type);
  }
  if (negative && is_float(type)) {
    throw std::invalid_argument(fmt::format("{} gives a float's bits, which include its sign", text));
  }
  const auto magnitude = convert<uint64_t>(text.substr(first_digit + (hexadecimal ? 2 : 0)), hexadecimal ? 16 : 10);
  if (negative && magnitude > 1ULL << 63U) throw std::invalid_argument(fmt::format("{} is out of range", text));
  return negative ? -magnitude : magnitude;
}

}  // namespace warpsim::isa::text
