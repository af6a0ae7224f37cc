// PTX text as tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/ptx/ptx.h"

namespace warpsim::isa::ptx {

struct Place {
  const Source* source = nullptr;
  uint32_t line = 1;

  [[noreturn]] void fail(const std::string& message) const;
};

struct Token {
  // A word keeps its dotted suffixes, as in `ld.global.u32` and `%tid.x`. A directive starts with a dot.
  enum class Kind : uint8_t { word, directive, number, string, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;
};

class Lexer {
 public:
  // `text` is the part of the source that starts at `place`.
  Lexer(std::string_view text, Place place);

  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return token_.text == text; }
  [[nodiscard]] Place place() const { return place_; }

  Token next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);
  // From the opening brace that is next to its partner, without making tokens of what is between.
  std::string_view skip_braces();
  [[noreturn]] void unexpected(std::string_view wanted) const;

 private:
  bool skip_comment();
  void skip_string();
  void skip_name(bool with_dots);
  void skip_number();

  std::string_view text_;
  size_t at_ = 0;
  Place place_;
  Token token_;
};

}  // namespace warpsim::isa::ptx
