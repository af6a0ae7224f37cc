// The types that a buffer's elements and a scalar argument can have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace warpsim::session {

// Holds every 64-bit integer and every double exactly, on x86-64 and on arm64.
using Number = long double;

struct Element {
  enum class Kind : uint8_t { signed_integer, unsigned_integer, floating };

  static std::span<const Element> all();
  // Throws std::invalid_argument.
  static const Element& named(std::string_view name);

  [[nodiscard]] bool is_float() const { return kind == Kind::floating; }
  // Throws std::invalid_argument for what is not a number of this type. Hexadecimal, inf and nan are allowed.
  [[nodiscard]] Number parse(const std::string& text) const;
  // The shortest text that reads back.
  [[nodiscard]] std::string format(Number value) const;
  // What `store` makes of a value.
  [[nodiscard]] Number stored(Number value) const;

  std::string_view name;        // "f32"
  std::string_view numpy_name;  // "f4"
  Kind kind;
  uint32_t bytes;
  Number (*load)(const std::byte* from);
  // Floats are rounded to nearest; integers wrap.
  void (*store)(std::byte* to, Number value);
};

}  // namespace warpsim::session
