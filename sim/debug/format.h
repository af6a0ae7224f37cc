// How values are shown: gdb's /NFU.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/debug/thread.h"

namespace warpsim::debug {

struct Format {
  Format() = default;
  // Such as "8xw", "f" or "4bf16". Throws std::invalid_argument.
  explicit Format(std::string_view text);

  // The type as which the bits of a `type` are shown.
  [[nodiscard]] const Element& shown_as(const Element& type) const;
  // "?" for a value that is not settled.
  [[nodiscard]] std::string text(std::optional<Number> value, const Element& type) const;

  uint64_t count = 0;  // 0 if none is given.
  char letter = 0;
  uint32_t bytes = 0;
  const Element* element = nullptr;
};

}  // namespace warpsim::debug
