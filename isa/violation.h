// The ways in which a kernel can go wrong.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpsim::isa {

enum class FaultKind : uint8_t {
  out_of_bounds,
  misaligned,
  use_after_free,
  stack_overflow,
  illegal_instruction,
  assertion,
  trap,
  deadlock,
  host_pointer,
  barrier_misuse,
  stuck,  // It spins for ever, and nothing changes.
  limit,  // --max-cycles or --max-instructions.
};

constexpr std::string_view name_of(FaultKind kind) {
  constexpr std::array names{"out_of_bounds",       "misaligned",     "use_after_free", "stack_overflow",
                             "illegal_instruction", "assertion",      "trap",           "deadlock",
                             "host_pointer",        "barrier_misuse", "stuck",          "limit"};
  return names.at(static_cast<size_t>(kind));
}

// Thrown by an instruction that cannot be executed. Whoever runs the warp adds the place.
struct Violation {
  using Kind = FaultKind;

  Kind kind;
  unsigned lane;
  std::string what;
};

}  // namespace warpsim::isa
