#include "sim/session/element.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "isa/float_formats.h"

namespace warpsim::session {
namespace {

using Kind = Element::Kind;

template <class T>
Number load_plain(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store_plain(std::byte* to, Number number) {
  T value;
  if constexpr (std::is_integral_v<T>) {
    value = number < 0 ? static_cast<T>(static_cast<int64_t>(number)) : static_cast<T>(static_cast<uint64_t>(number));
  } else {
    value = static_cast<T>(number);
  }
  std::memcpy(to, &value, sizeof value);
}

template <class T>
constexpr Element plain(std::string_view name, std::string_view numpy_name) {
  const Kind integer = std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer;
  return {name, numpy_name, std::is_integral_v<T> ? integer : Kind::floating, sizeof(T), load_plain<T>, store_plain<T>};
}

template <isa::FloatFormat format>
constexpr Element half(std::string_view name, std::string_view numpy_name) {
  return {name,
          numpy_name,
          Kind::floating,
          sizeof(uint16_t),
          [](const std::byte* from) -> Number {
            return isa::widen<format>(static_cast<uint32_t>(load_plain<uint16_t>(from)));
          },
          [](std::byte* to, Number value) {
            store_plain<uint16_t>(to, isa::narrow(static_cast<double>(value), format, isa::Rounding::nearest_even));
          }};
}

// NumPy has no bfloat16 of its own. Its extension, ml_dtypes, saves one as two opaque bytes.
constexpr std::array elements{
    plain<int8_t>("i8", "i1"),          plain<int16_t>("i16", "i2"),
    plain<int32_t>("i32", "i4"),        plain<int64_t>("i64", "i8"),
    plain<uint8_t>("u8", "u1"),         plain<uint16_t>("u16", "u2"),
    plain<uint32_t>("u32", "u4"),       plain<uint64_t>("u64", "u8"),
    half<isa::f16_format>("f16", "f2"), half<isa::bf16_format>("bf16", "V2"),
    plain<float>("f32", "f4"),          plain<double>("f64", "f8"),
};

}  // namespace

std::span<const Element> Element::all() { return elements; }

const Element& Element::named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Element& element : elements) {
    const bool ptx_spelling = element.kind == Kind::signed_integer && name == fmt::format("s{}", element.bytes * 8);
    if (name == element.name || ptx_spelling) return element;
    names.push_back(element.name);
  }
  throw std::invalid_argument(fmt::format("'{}' is not a type; the types are {}", name, fmt::join(names, ", ")));
}

Number Element::parse(const std::string& text) const {
  char* end = nullptr;
  errno = 0;
  const Number value = is_float() ? std::strtod(text.c_str(), &end) : std::strtold(text.c_str(), &end);
  if (text.empty() || *end != '\0') throw std::invalid_argument(fmt::format("'{}' is not a number", text));
  const bool fits = is_float() ? !std::isinf(stored(value)) || (std::isinf(value) && errno != ERANGE)
                               : value >= -0x1p63L && value < 0x1p64L && stored(value) == value;
  if (!fits) throw std::invalid_argument(fmt::format("{} cannot hold {}", name, text));
  return value;
}

std::string Element::format(Number value) const {
  if (kind == Kind::signed_integer) return fmt::to_string(static_cast<int64_t>(value));
  if (kind == Kind::unsigned_integer) return fmt::to_string(static_cast<uint64_t>(value));
  return bytes == sizeof(double) ? fmt::to_string(static_cast<double>(value))
                                 : fmt::to_string(static_cast<float>(value));
}

Number Element::stored(Number value) const {
  std::array<std::byte, sizeof(uint64_t)> cell{};
  store(cell.data(), value);
  return load(cell.data());
}

}  // namespace warpsim::session
