// What the checker has found at one place, as the report holds it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa/program.h"

namespace warpsim::report {

struct Finding {
  struct Side {
    std::string what;
    std::string kernel;  // Mangled; empty for the host.
    std::string file;
    uint32_t line = 0;          // 0 if unknown,
    uint32_t code_address = 0;  // when this stands in for it.
    std::optional<isa::Dim3> block;
    std::optional<isa::Dim3> thread;

    [[nodiscard]] bool same_line(const Side& side) const;
  };

  std::string kind;
  Side at;
  std::optional<Side> other;  // The other access of a race, or the use of an unset value.
  std::string fix;
  uint64_t count = 0;
  std::string message;  // All of it, as text.

  // Whether the two are to be counted as one.
  [[nodiscard]] bool same_place(const Finding& finding) const;
};

}  // namespace warpsim::report
