// Tells a user's source files from the headers that they include, so that inlined code is charged to the user's line.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace warpsim::isa {

// Whether the path is of a header that came with a compiler or a toolkit.
inline bool is_library(std::string_view path) {
  constexpr std::array<std::string_view, 7> marks{"/bin/../",        "/usr/include/",  "/lib/clang/",   "/lib/gcc/",
                                                  "-linux/include/", "/cuda/include/", "/include/cccl/"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return path.find(mark) != std::string_view::npos; });
}

}  // namespace warpsim::isa
