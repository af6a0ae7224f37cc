// What a kernel may need, and the error for one that needs more.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace warpsim::isa::passes {

// Bad input, whose place the front end will add.
struct Problem : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

inline constexpr uint32_t most_frame_bytes = 512 << 10;  // The local memory that hardware gives a thread.
inline constexpr uint32_t most_shared_bytes = 16 << 20;  // The GPU's own limit is checked at the launch.

// The passes take memory as the square of how deeply branches and loops are nested, and stack for each level of calls.
inline void check_nesting(uint32_t depth, std::string_view what) {
  constexpr uint32_t deepest = 4096;
  if (depth > deepest) throw Problem(std::string(what) + " may be nested at most " + std::to_string(deepest) + " deep");
}

}  // namespace warpsim::isa::passes
