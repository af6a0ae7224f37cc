// Splitting PTX into tokens.
#include "isa/ptx/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace warpsim::isa::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == '\0'; }

}  // namespace

void Place::fail(const std::string& message) const {
  throw std::invalid_argument(fmt::format("{}:{}: {}", source->file, line, message));
}

Lexer::Lexer(std::string_view text, Place place) : text_(text), place_(place) { next(); }

Token Lexer::next() {
  for (; at_ < text_.size() && (is_blank(text_[at_]) || skip_comment()); ++at_)
    place_.line += text_[at_] == '\n' ? 1 : 0;
  if (at_ >= text_.size()) return std::exchange(token_, {});

  const size_t start = at_;
  const char first = text_[at_++];
  const char second = at_ < text_.size() ? text_[at_] : '\0';
  Token::Kind kind = Token::Kind::symbol;
  if (starts_name(first) || (first == '%' && (starts_name(second) || is_digit(second)))) {
    kind = Token::Kind::word;
    skip_name(true);
  } else if (first == '.' && starts_name(second)) {
    kind = Token::Kind::directive;
    skip_name(false);
  } else if (is_digit(first) || (first == '.' && is_digit(second))) {
    kind = Token::Kind::number;
    skip_number();
  } else if (first == '"') {
    kind = Token::Kind::string;
    skip_string();
    ++at_;
  } else if (first == second && (first == '<' || first == '>')) {
    ++at_;
  }
  return std::exchange(token_, {kind, text_.substr(start, at_ - start)});
}

// Stops on the comment's last character.
bool Lexer::skip_comment() {
  if (text_[at_] != '/') return false;
  if (text_.substr(at_).starts_with("//")) {
    at_ = std::min(text_.find('\n', at_), text_.size()) - 1;
    return true;
  }
  if (!text_.substr(at_).starts_with("/*")) return false;
  const size_t end = text_.find("*/", at_ + 2);
  if (end == std::string_view::npos) place_.fail("this comment has no end");
  place_.line += std::count(text_.begin() + at_, text_.begin() + end, '\n');
  at_ = end + 1;
  return true;
}

// Stops on the closing quote.
void Lexer::skip_string() {
  for (; at_ < text_.size() && text_[at_] != '\n'; at_ += text_[at_] == '\\' ? 2 : 1) {
    if (text_[at_] == '"') return;
  }
  place_.fail("this string has no end");
}

void Lexer::skip_name(bool with_dots) {
  for (; at_ < text_.size(); ++at_) {
    const char c = text_[at_];
    if (starts_name(c) || is_digit(c) || (c == '.' && with_dots)) continue;
    if (!text_.substr(at_).starts_with("::")) return;
    ++at_;
  }
}

void Lexer::skip_number() {
  const bool hexadecimal = at_ < text_.size() && std::string_view("xXfFdD").find(text_[at_]) != std::string_view::npos;
  skip_name(true);
  const bool in_exponent = !hexadecimal && (text_[at_ - 1] == 'e' || text_[at_ - 1] == 'E');
  if (in_exponent && at_ < text_.size() && (text_[at_] == '+' || text_[at_] == '-')) {
    ++at_;
    skip_name(false);
  }
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) unexpected(fmt::format("`{}`", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) unexpected(what);
  return next().text;
}

std::string_view Lexer::skip_braces() {
  if (!at("{")) unexpected("`{`");
  const Place opening = place_;
  const size_t start = at_ - 1;
  for (int depth = 1; depth > 0; ++at_) {
    if (at_ >= text_.size()) opening.fail("this `{` is never closed");
    switch (text_[at_]) {
      case '\n':
        ++place_.line;
        break;
      case '{':
        ++depth;
        break;
      case '}':
        --depth;
        break;
      case '/':
        skip_comment();
        break;
      case '"':
        ++at_;
        skip_string();
        break;
      default:
        break;
    }
  }
  const std::string_view skipped = text_.substr(start, at_ - start);
  next();
  return skipped;
}

void Lexer::unexpected(std::string_view wanted) const {
  if (at(Token::Kind::end)) place_.fail(fmt::format("expected {}, but the text ends", wanted));
  const auto first = static_cast<unsigned char>(token_.text[0]);
  if (first < ' ' || first > '~') {
    place_.fail(fmt::format("expected {}, not the byte {:#04x}: PTX is ASCII text", wanted, first));
  }
  place_.fail(fmt::format("expected {}, not `{}`", wanted, token_.text));
}

}  // namespace warpsim::isa::ptx
