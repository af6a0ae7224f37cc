// What a macro stood for when the kernel was compiled, as far as its file and the command's -D options show.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sim/debug/source_tokens.h"
#include "sim/session/arguments.h"

namespace warpsim::debug {

class Macros {
 public:
  explicit Macros(const session::Arguments& arguments);

  // Nothing if it is not a macro. Throws std::invalid_argument if it is one whose value is not certain.
  [[nodiscard]] std::optional<std::string> value_of(std::string_view name, const SourceTokens& file) const;

 private:
  std::map<std::string, std::string, std::less<>> given_;
  bool all_given_;  // Whether the compiler had no others.
};

}  // namespace warpsim::debug
