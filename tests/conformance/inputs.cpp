// The values that conformance cases run on.
#include "tests/conformance/inputs.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

namespace warpsim::conformance {
namespace {

// clang-format off
constexpr std::array<Kind, 25> kinds{{
    {"pred", "pred", 1},       {"count", "b32"},             {"pattern", "b32", 4, 8},
    {"u8", "b16", 8, 2},       {"s8", "b16", 8, 2},
    {"b16", "b16", 16},        {"u16", "b16", 16},           {"s16", "b16", 16},
    {"b32", "b32"},            {"u32", "b32"},               {"s32", "b32"},
    {"b64", "b64", 64},        {"u64", "b64", 64},           {"s64", "b64", 64},
    {"u16x2", "b32", 16, 2},   {"s16x2", "b32", 16, 2},
    {"f16", "b16", 16, 1, 5},  {"f16x2", "b32", 16, 2, 5},   {"bf16", "b16", 16, 1, 8}, {"bf16x2", "b32", 16, 2, 8},
    {"f32", "f32", 32, 1, 8},  {"tf32", "b32", 32, 1, 8},    {"f64", "f64", 64, 1, 11},
    {"e4m3x4", "b32", 8, 4, 4}, {"e5m2x4", "b32", 8, 4, 5},
}};
// clang-format on

class Random {
 public:
  explicit Random(uint64_t seed) : state_(mixed(seed)) {}

  uint64_t next() { return state_ = mixed(state_); }
  int below(int limit) { return static_cast<int>(next() % limit); }

 private:
  uint64_t state_;
};

uint64_t ones(unsigned bits) { return ~uint64_t{0} >> (64 - bits); }

// Builds the floats of a kind. Exponents are clamped to the finite ones.
struct Floats {
  explicit Floats(const Kind& kind)
      : fraction_bits(kind.bits - 1 - kind.exponent_bits),
        bias((1 << (kind.exponent_bits - 1)) - 1),
        sign(uint64_t{1} << (kind.bits - 1)),
        unit(uint64_t{1} << fraction_bits),
        infinity(sign - unit) {}

  [[nodiscard]] uint64_t power(int exponent) const { return std::clamp(exponent + bias, 0, 2 * bias) * unit; }

  unsigned fraction_bits;
  int bias;
  uint64_t sign;
  uint64_t unit;  // The smallest normal number.
  uint64_t infinity;
};

uint64_t float_edge(const Kind& kind, unsigned index) {
  const Floats f(kind);
  const uint64_t one = f.power(0);
  const uint64_t half = f.unit / 2;
  // clang-format off
  const std::array<uint64_t, max_edges> edges{
      0, f.sign, 1, f.sign | 1, f.unit - 1, f.sign | (f.unit - 1), half, f.unit, f.sign | f.unit, f.unit + 1,
      one, f.sign | one, one - 1, one + 1, f.power(-1), f.sign | f.power(-1), one | half, f.sign | one | half,
      f.power(1), f.power(1) | half / 2, f.sign | f.power(1) | half,
      f.infinity - 1, f.sign | (f.infinity - 1), f.power(f.bias), f.power(f.bias - 1) + 1,
      f.infinity, f.sign | f.infinity,
      f.infinity | half, f.sign - 1, f.infinity | 1, f.sign | f.infinity | half | (0x1234567890abc % half),
      f.sign | f.infinity | half / 2,
      // Where integers and narrower floats end.
      f.power(7), f.power(8) - 1, f.sign | (f.power(15) + 1), f.power(16) - (f.unit >> 11),
      f.power(31), f.sign | f.power(31), f.power(32), f.power(63), f.sign | (f.power(63) + 1), f.power(64),
      f.power(-25), f.power(-126) - 1 + (f.bias < 127 ? 3 : 0),
      f.power(-static_cast<int>(f.fraction_bits) - 1)};
  // clang-format on
  return edges[index];
}

uint64_t integer_edge(const Kind& kind, unsigned index) {
  constexpr std::array<int64_t, max_edges> counts{
      0,  1,  2,   3,   4,   5,   7,   8,   9,   12,      15,        16,        17,  20, 23,
      24, 25, 28,  30,  31,  32,  33,  34,  40,  47,      48,        56,        62,  63, 64,
      65, 96, 127, 128, 255, 256, 257, 264, 288, 0x10001, INT32_MAX, INT32_MIN, -32, -2, -1};
  if (kind.name == "count") return counts[index];
  const uint64_t top = uint64_t{1} << (kind.bits - 1);
  if (index < 5) return top + index - 2;
  constexpr std::array<int64_t, max_edges - 5> values{0,
                                                      1,
                                                      2,
                                                      3,
                                                      7,
                                                      8,
                                                      16,
                                                      100,
                                                      0x7f,
                                                      0x80,
                                                      0xff,
                                                      0x100,
                                                      0x7fff,
                                                      0x8000,
                                                      0xffff,
                                                      0x10000,
                                                      0x7fffff,
                                                      0x800000,
                                                      0xffffff,
                                                      0x1000001,
                                                      0x7fffffff,
                                                      0x80000000,
                                                      0xffffffff,
                                                      0x100000000,
                                                      0x20000000000001,
                                                      0x5555555555555555,
                                                      0x0123456789abcdef,
                                                      0x7f80017f807fff80,
                                                      -1,
                                                      -2,
                                                      -3,
                                                      -8,
                                                      -100,
                                                      -0x80,
                                                      -0x81,
                                                      -0x8000,
                                                      -0x8001,
                                                      -0x80000000LL,
                                                      -0x80000001LL,
                                                      -0x100000000};
  return values[index - 5];
}

uint64_t random_integer(const Kind& kind, Random& random) {
  if (kind.name == "count") return random.below(70);
  const uint64_t bits = random.next() & ones(kind.bits);
  if (random.below(2) == 0) return bits;
  const uint64_t small = bits >> random.below(static_cast<int>(kind.bits));
  return random.below(2) == 0 ? small : -small;
}

// Its exponent is from `low` to `high`. Half of them have short fractions, which give ties.
uint64_t random_float(const Floats& f, Random& random, int low, int high) {
  uint64_t bits = random.next() & (f.sign | (f.unit - 1));
  if (random.below(2) == 0) bits &= ~uint64_t{0} << random.below(static_cast<int>(f.fraction_bits) + 1);
  return bits | f.power(low + random.below(high - low + 1));
}

// A warp's values come from one range, so that they can interact.
uint64_t random_float(const Kind& kind, unsigned warp, Random& random) {
  const Floats f(kind);
  const std::array<std::pair<int, int>, 8> ranges{{{-2, 2},
                                                   {-f.bias, f.bias},
                                                   {-4, 8},
                                                   {-f.bias - 2, 3 - f.bias},
                                                   {-std::min(f.bias, 26), std::min(f.bias, 17)},
                                                   {0, std::min(f.bias, 65)},
                                                   {-f.bias / 2 - 12, 2 - f.bias / 2},
                                                   {-std::min(f.bias, 152), -std::min(f.bias - 9, 120)}}};
  const auto [low, high] = ranges[warp % ranges.size()];
  return random_float(f, random, low, high);
}

uint64_t element(const Column& column, unsigned thread, unsigned index, Random& random) {
  const Kind& kind = *column.kind;
  const unsigned warp = thread / 32;
  // Some warps agree, and in some nearly every lane does.
  if (kind.name == "pred") return random.below(64) < std::array{32, 0, 64, 2, 62}[(warp + column.position) % 5] ? 1 : 0;
  // Which two of four elements a sparse matrix has.
  if (kind.name == "pattern") return std::array{0x4, 0x8, 0x9, 0xc, 0xd, 0xe}[random.below(6)];

  bool at_edge = thread < max_edges * max_edges;
  unsigned edge = random.below(max_edges);
  if (column.in_matrix) {
    const bool is_float = kind.exponent_bits != 0;
    if (is_float && warp / 8 % 4 == 1 && random.below(4) != 0) return float_edge(kind, edge % 2);
    at_edge = is_float ? warp / 8 % 4 == 3 && random.below(32) == 0 : warp % 2 == 0;
  } else if (column.position < 2) {
    edge = ((column.position == 0 ? thread : thread / max_edges) + 7 * index) % max_edges;
  }
  if (kind.exponent_bits == 0) return at_edge ? integer_edge(kind, edge) : random_integer(kind, random);
  return at_edge ? float_edge(kind, edge) : random_float(kind, warp, random);
}

}  // namespace

uint64_t mixed(uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

const Kind& kind_named(std::string_view name) {
  const auto* const found = std::ranges::find(kinds, name, &Kind::name);
  if (found == kinds.end()) throw std::runtime_error("no kind of value is named " + std::string(name));
  return *found;
}

uint64_t input_value(const Column& column, unsigned thread) {
  const Kind& kind = *column.kind;
  Random random(uint64_t{column.position} << 32 | thread);
  uint64_t value = 0;
  for (unsigned i = 0; i < kind.elements; ++i)
    value |= (element(column, thread, i, random) & ones(kind.bits)) << i * kind.bits;
  return value;
}

}  // namespace warpsim::conformance
