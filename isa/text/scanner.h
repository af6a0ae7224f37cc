// Reads the words, numbers and punctuation of one line of the text form.
#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>

#include "isa/opcode.h"

namespace warpsim::isa::text {

// Every call first skips blanks. Errors are std::invalid_argument, with no place.
class Scanner {
 public:
  explicit Scanner(std::string_view line) : rest_(line) {}

  // True at a comment too.
  bool at_end();
  bool at_number();
  bool at(std::string_view symbol);
  // Whether it is anywhere in the rest of the line, before a comment.
  [[nodiscard]] bool is_ahead(std::string_view symbol) const { return rest_.find(symbol) < rest_.find_first_of("/#"); }
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);

  std::string_view word();
  // A word, or any text in double quotes.
  std::string name();
  // A whole number from 0 to `limit`.
  template <class Unsigned>
  Unsigned number(Unsigned limit = std::numeric_limits<Unsigned>::max()) {
    return static_cast<Unsigned>(bounded(limit));
  }
  // The bits of a number as a `type`. Hexadecimal gives bits as they are, and a negative integer extends to 64 bits.
  uint64_t literal(Type type);

  [[nodiscard]] std::invalid_argument expected(std::string_view what);

 private:
  uint64_t bounded(uint64_t limit);
  void skip_blanks();
  std::string_view take(size_t length);

  std::string_view rest_;
};

bool is_word(std::string_view text);

// The end of a message about a word that is not known: a reminder, if it has capitals.
std::string_view case_hint(std::string_view word);

}  // namespace warpsim::isa::text
