// Colour in the text views.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace warpsim::report {

struct Style {
  // Coloured if the stream is a terminal, unless NO_COLOR is set or the terminal is dumb.
  static Style of(std::FILE* stream);

  [[nodiscard]] std::string strong(std::string_view text) const { return marked("1", text); }
  [[nodiscard]] std::string good(std::string_view text) const { return marked("32", text); }
  [[nodiscard]] std::string warning(std::string_view text) const { return marked("1;33", text); }
  [[nodiscard]] std::string accent(std::string_view text) const { return marked("36", text); }

  bool coloured = false;

 private:
  [[nodiscard]] std::string marked(std::string_view code, std::string_view text) const;
};

}  // namespace warpsim::report
