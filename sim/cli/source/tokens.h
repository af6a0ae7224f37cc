// A rough look at CUDA C++, GLSL or HLSL before it is compiled. Includes, macros and conditionals are not followed.
#pragma once

#include <string_view>

namespace warpsim::cli {

class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  // A word, a quoted literal or one other character, passing over comments. Empty at the end.
  std::string_view next();
  // Whether that one was in a line for the preprocessor.
  [[nodiscard]] bool in_directive() const { return in_directive_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view take(size_t length);

  std::string_view rest_;
  bool in_directive_ = false;
};

// A name, a keyword or a number.
bool is_word(std::string_view token);

}  // namespace warpsim::cli
