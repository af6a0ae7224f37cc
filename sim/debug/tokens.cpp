#include "sim/debug/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "sim/config/input.h"

namespace warpsim::debug {
namespace {

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

// In `1.5`, `1.` and `1.f` the point is the number's own. In `1.f32` it is not.
bool is_fraction(std::string_view after_point) {
  if (after_point.starts_with('f') || after_point.starts_with('F'))
    return after_point.size() == 1 || !in_word(after_point[1]);
  return after_point.empty() || is_digit(after_point.front()) || !in_word(after_point.front());
}

size_t token_length(std::string_view text) {
  constexpr std::array<std::string_view, 8> pairs{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  if (!in_word(text.front()) && !is_literal(text)) return std::ranges::count(pairs, text.substr(0, 2)) != 0 ? 2 : 1;
  const bool decimal = is_literal(text) && !text.starts_with("0x") && !text.starts_with("0X");
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool fraction = c == '.' && is_fraction(text.substr(length + 1));
    const bool exponent_sign = (c == '-' || c == '+') && (text[length - 1] == 'e' || text[length - 1] == 'E');
    if (!in_word(c) && !(decimal && (fraction || exponent_sign))) break;
  }
  return length;
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (text = config::trim(text); !text.empty(); text = config::trim(text.substr(tokens.back().size())))
    tokens.push_back(text.substr(0, token_length(text)));
  return tokens;
}

bool is_name(std::string_view token) { return !token.empty() && in_word(token.front()) && !is_digit(token.front()); }

bool is_literal(std::string_view token) {
  if (token.starts_with('.')) token.remove_prefix(1);
  return !token.empty() && is_digit(token.front());
}

std::pair<std::string_view, std::string_view> first_word(std::string_view text) {
  text = config::trim(text);
  const size_t end = std::min(text.find_first_of(" \t"), text.size());
  return {text.substr(0, end), config::trim(text.substr(end))};
}

std::pair<std::string_view, std::string_view> format_and_rest(std::string_view text) {
  return text.starts_with('/') ? first_word(text.substr(1)) : std::pair(std::string_view(), text);
}

}  // namespace warpsim::debug
