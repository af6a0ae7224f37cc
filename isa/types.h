// Facts about the instruction set's types.
#pragma once

#include "isa/opcode.h"

namespace warpsim::isa {

// Of the whole value, so 32 for a pair of halves.
constexpr unsigned bits_of(Type type) {
  using enum Type;
  // clang-format off
  switch (type) {
    case none: return 0;
    case pred: case b1: return 1;
    case u2: case s2: return 2;
    case u4: case s4: return 4;
    case b8: case u8: case s8: case e4m3: case e5m2: return 8;
    case b16: case u16: case s16: case f16: case bf16: case e4m3x2: case e5m2x2: return 16;
    case b64: case u64: case s64: case f64: return 64;
    case b128: return 128;
    default: return 32;
  }
  // clang-format on
}

constexpr unsigned bytes_of(Type type) { return (bits_of(type) + 7) / 8; }

// The registers that a value takes.
constexpr uint8_t words_of(Type type) { return static_cast<uint8_t>((bits_of(type) + 31) / 32); }

constexpr bool is_untyped(Type type) { return type >= Type::b1 && type <= Type::b128; }
constexpr bool is_unsigned(Type type) { return type >= Type::u2 && type <= Type::u16x2; }
constexpr bool is_signed(Type type) { return type >= Type::s2 && type <= Type::s16x2; }
constexpr bool is_integer(Type type) { return is_untyped(type) || is_unsigned(type) || is_signed(type); }
constexpr bool is_float(Type type) { return type >= Type::f16; }

// f16, bf16 and their pairs.
constexpr bool is_half(Type type) { return type >= Type::f16 && type <= Type::bf16x2; }

// The type of each member of a pair; any other type itself.
constexpr Type element_of(Type type) {
  using enum Type;
  // clang-format off
  switch (type) {
    case u16x2: return u16;
    case s16x2: return s16;
    case f16x2: return f16;
    case bf16x2: return bf16;
    case e4m3x2: return e4m3;
    case e5m2x2: return e5m2;
    default: return type;
  }
  // clang-format on
}

constexpr bool is_pair(Type type) { return element_of(type) != type; }

}  // namespace warpsim::isa
