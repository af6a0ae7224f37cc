#include "sim/cli/source/tokens.h"

#include <algorithm>
#include <cctype>

namespace warpsim::cli {
namespace {

bool in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

// One that is not closed ends with its line.
size_t literal_length(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return at < text.size() && text[at] == text[0] ? at + 1 : at;
}

size_t token_length(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return literal_length(text);
  return std::max<size_t>(std::ranges::find_if_not(text, in_word) - text.begin(), 1);
}

}  // namespace

std::string_view Tokens::next() {
  while (!rest_.empty()) {
    if (rest_.starts_with("//")) {
      take(rest_.find('\n'));
    } else if (rest_.starts_with("/*")) {
      take(std::min(rest_.find("*/", 2), rest_.size()) + 2);
    } else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) {
      take(rest_.find('\n') + 1);
    } else if (std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
      if (take(1) == "\n") in_directive_ = false;
    } else {
      in_directive_ |= rest_[0] == '#';
      return take(token_length(rest_));
    }
  }
  return {};
}

std::string_view Tokens::take(size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  return taken;
}

bool is_word(std::string_view token) { return !token.empty() && in_word(token[0]); }

}  // namespace warpsim::cli
