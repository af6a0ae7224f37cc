// Logic, shifts and bit fields.
#include <algorithm>

#include "isa/ops/lanewise.h"

namespace warpsim::isa::ops {
namespace {

// clang-format off
template <class T> T both(T a, T b) { return a & b; }
template <class T> T either(T a, T b) { return a | b; }
template <class T> T differing(T a, T b) { return a ^ b; }
// clang-format on

// Each bit of the result is bit 4a + 2b + c of the table.
uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  const auto entry = [&](unsigned index) { return -(table >> index & 1); };
  const auto blend = [](uint32_t select, uint32_t one, uint32_t zero) { return zero ^ (select & (one ^ zero)); };
  return blend(a, blend(b, blend(c, entry(7), entry(6)), blend(c, entry(5), entry(4))),
               blend(b, blend(c, entry(3), entry(2)), blend(c, entry(1), entry(0))));
}

uint32_t logic(uint32_t a, uint32_t b, uint32_t c, Unused /*table*/, Mode mode) {
  return look_up(a, b, c, mode.parameter());
}

std::tuple<uint32_t, bool> logic_and_test(uint32_t a, uint32_t b, uint32_t c, Unused /*table*/, bool q, Mode mode) {
  const uint32_t d = look_up(a, b, c, mode.parameter());
  return {d, choose(mode.has<Modifier::and_>(), d & mask_if(q), d | mask_if(q)) != 0};
}

Handler select_lop3(const Instruction& instruction, Op& op) {
  const Operand& table = instruction.sources[3];
  if (table != Operand::immediate(table.value & 0xff)) throw std::invalid_argument("its table should be 0 to 0xff");
  Mode::set_parameter(op, table.value);
  if (instruction.type() != Type::pred) {
    if (const Handler handler = common<logic>(instruction, op)) return handler;
    if (instruction.sources.size() == 4 && !instruction.has(Modifier::and_)) op.sources[4].flags = Slot::invert;
    return common<logic_and_test>(instruction, op);
  }
  expect_uniform_sources(instruction);
  if (instruction.destinations.size() > 1 || instruction.sources.size() > 4) return nullptr;
  return [](Registers& registers, const Op& self, LaneMask lanes) {
    const auto source = [&](size_t position) { return registers.mask(self.sources[position]); };
    registers.set_mask(self.destinations[0], look_up(source(0), source(1), source(2), self.detail), lanes);
  };
}

// Predicates are masks, so one operation on words serves all lanes.
template <auto combine>
Handler on_predicates(const Instruction& instruction, Op& /*op*/) {
  expect_uniform_sources(instruction);
  return [](Registers& registers, const Op& op, LaneMask lanes) {
    registers.set_mask(op.destinations[0], combine(registers.mask(op.sources[0]), registers.mask(op.sources[1])),
                       lanes);
  };
}

// A shift by the width or more leaves only zeros, or copies of the sign.
template <class T>
T shifted_left(T a, uint32_t n) {
  return a << (n & (bits_in<T> - 1)) & mask_if<T>(n < bits_in<T>);
}

template <class T>
T shifted_right(T a, uint32_t n) {
  const auto shifted = static_cast<T>(a >> std::min(n, bits_in<T> - 1));
  return std::is_signed_v<T> ? shifted : shifted & mask_if<T>(n < bits_in<T>);
}

// The amount that .wrap or .clamp makes of n.
uint32_t limited(uint32_t n, uint32_t limit, Mode mode) {
  return std::min(n & choose(mode.has<Modifier::wrap>(), limit - 1, ~0U), limit);
}

// One word of high:low, shifted. The parameter is the limit of the shift, and a bit that asks for the high word.
constexpr uint16_t funnel_high = 0x100;

template <auto shift, class Pair>
uint32_t funnel(uint32_t low, uint32_t high, uint32_t n, Mode mode) {
  const auto pair =
      static_cast<uint64_t>(shift(Pair(uint64_t{high} << 32 | low), limited(n, mode.parameter() & 0xff, mode)));
  return choose<uint32_t>((mode.parameter() & funnel_high) != 0, pair >> 32, pair);
}

Handler select_funnel(const Instruction& instruction, Op& op) {
  const bool left = instruction.has(Modifier::l);
  const bool high = instruction.has(Modifier::hi) || (instruction.type() == Type::b32 && left);
  Mode::set_parameter(op, bits_of(instruction.type()) | (high ? funnel_high : 0));
  if (left) return common<funnel<shifted_left<uint64_t>, uint64_t>>(instruction, op);
  if (is_signed(instruction.type())) return common<funnel<shifted_right<int64_t>, int64_t>>(instruction, op);
  return common<funnel<shifted_right<uint64_t>, uint64_t>>(instruction, op);
}

template <class T>
T low_ones(uint32_t count) {
  return ~shifted_left<T>(~T{0}, count);
}

// The low `length` bits, extended as a T.
template <class T>
T extended(T a, uint32_t length) {
  const uint32_t spare = bits_in<T> - std::min(length, bits_in<T>);
  return shifted_right(static_cast<T>(shifted_left(to_bits(a), spare)), spare);
}

// The 32-bit forms read one byte of a position or a length. The compiler's 64-bit sequences read all of it.
template <class T>
constexpr uint32_t count_mask = sizeof(T) == 4 ? 0xff : ~0U;

template <class T>
T field(T a, uint32_t position, uint32_t length) {
  return extended(shifted_right(a, position & count_mask<T>), length & count_mask<T>);
}

template <class T>
T with_field(T a, T b, uint32_t position, uint32_t length) {
  const T mask = shifted_left(low_ones<T>(length & count_mask<T>), position & count_mask<T>);
  return (shifted_left(a, position & count_mask<T>) & mask) | (b & ~mask);
}

uint32_t field_mask(uint32_t position, uint32_t length, Mode mode) {
  return shifted_left(low_ones<uint32_t>(limited(length, 32, mode)), limited(position, 32, mode));
}

template <class T>
T extension(T a, uint32_t length, Mode mode) {
  return extended(a, limited(length, 32, mode));
}

// Alternating runs of `run` ones and zeros, from the low end.
template <class T>
constexpr T stripes(unsigned run) {
  return ~T{0} / ((T{1} << run) + 1);
}

template <class T, unsigned run = 1>
T reversed(T a) {
  a = (a & stripes<T>(run)) << run | (a >> run & stripes<T>(run));
  if constexpr (2 * run < bits_in<T>) return reversed<T, 2 * run>(a);
  return a;
}

// Unlike std::popcount, this vectorises on every target.
template <class T, unsigned run = 1>
uint32_t ones(T a) {
  a = (a & stripes<T>(run)) + (a >> run & stripes<T>(run));
  if constexpr (2 * run < bits_in<T>) return ones<T, 2 * run>(a);
  return a;
}

template <class T, unsigned run = 1>
uint32_t leading_zeros(T a) {
  if constexpr (run < bits_in<T>) return leading_zeros<T, 2 * run>(a | a >> run);
  return ones<T>(~a);
}

// The highest bit that is not a copy of the sign, or all ones if there is none.
template <class T>
uint32_t leading_bit(T a, Mode mode) {
  const uint32_t zeros = leading_zeros(to_bits(a) ^ to_bits(shifted_right(a, bits_in<T>)));
  return choose(mode.has<Modifier::shiftamt>(), zeros, bits_in<T> - 1 - zeros) | mask_if(zeros == bits_in<T>);
}

// The offset-th set bit, counting from `base` itself, upward or downward.
uint32_t nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
  int64_t remaining = std::abs(int64_t{offset});
  for (uint32_t position = base; position < 32; position += offset > 0 ? 1 : -1) {
    if ((mask >> position & 1) != 0 && --remaining == 0) return position;
  }
  return ~0U;
}

// Each digit of the selector picks a byte of b:a, or with its top bit that byte's sign.
uint32_t permuted(uint32_t a, uint32_t b, uint32_t selector) {
  const auto byte = [&](unsigned i) {
    const uint32_t digit = selector >> 4 * i;
    const auto top = static_cast<int32_t>(choose((digit & 4) != 0, b, a) << 8 * (~digit & 3));
    return (top >> choose((digit & 8) != 0, 31, 24) & 0xff) << 8 * i;
  };
  return byte(0) | byte(1) | byte(2) | byte(3);
}

// A named mode has four selectors, the last first.
template <uint64_t selectors>
uint32_t permuted_in_mode(uint32_t a, uint32_t b, uint32_t which) {
  return permuted(a, b, selectors >> 16 * (which & 3));
}

using enum Modifier;
using enum Type;

template <auto on_words, auto on_pairs>
Definition logical(Opcode opcode, std::string_view summary) {
  return define(opcode, "d <- a, b", summary, on<Pipe::alu>,
                {{{pred}, on_predicates<on_words>},
                 {integers_16 | integers_32, common<on_words>},
                 {integers_64, common<on_pairs>}});
}

const Family family{
    "Bits",
    {
        logical<both<uint32_t>, both<uint64_t>>(Opcode::and_, "Bitwise and."),
        logical<either<uint32_t>, either<uint64_t>>(Opcode::or_, "Bitwise or."),
        logical<differing<uint32_t>, differing<uint64_t>>(Opcode::xor_, "Bitwise exclusive or."),
        define(
            Opcode::lop3, "d [p] <- a, b, c, table [q]",
            "Any bitwise function of three: bit 4a + 2b + c of the table. p is (d != 0) or q, or with `.and`, and q.",
            on<Pipe::alu>, {{integers_32 | Types{pred}, select_lop3, {}, {and_, or_}}}),
        define(Opcode::shl, "d <- a, n", "Shift left.", on<Pipe::alu>,
               {{integers_16 | integers_32, common<shifted_left<uint32_t>>},
                {integers_64, common<shifted_left<uint64_t>>}}),
        define(Opcode::shr, "d <- a, n", "Shift right, with the sign if the type has one.", on<Pipe::alu>,
               {{{b16, u16}, rare<shifted_right<uint16_t>>},
                {{s16}, rare<shifted_right<int16_t>>},
                {{b32, u32}, common<shifted_right<uint32_t>>},
                {{s32}, common<shifted_right<int32_t>>},
                {{b64, u64}, common<shifted_right<uint64_t>>},
                {{s64}, common<shifted_right<int64_t>>}}),
        define(Opcode::shf, "d <- low, high, n",
               "The low word of high:low, shifted by up to the type's width; the high word with `.hi`, or `.l.b32`.",
               on<Pipe::alu>,
               {{integers_32 | integers_64, select_funnel, {l}, {clamp, wrap, hi}},
                {integers_32 | integers_64, select_funnel, {r}, {clamp, wrap, hi}}}),
        define(Opcode::bfe, "d <- a, position, length", "Extracts a bit field.", on<Pipe::alu>,
               {{{u32}, common<field<uint32_t>>},
                {{s32}, common<field<int32_t>>},
                {{u64}, rare<field<uint64_t>>},
                {{s64}, rare<field<int64_t>>}}),
        define(Opcode::bfi, "d <- a, b, position, length", "b, with a bit field replaced by the low bits of a.",
               on<Pipe::alu>, {{{b32}, common<with_field<uint32_t>>}, {{b64}, rare<with_field<uint64_t>>}}),
        define(Opcode::bmsk, "d <- position, length", "The mask of a bit field.", on<Pipe::alu>,
               {{integers_32, common<field_mask>, {}, {clamp, wrap}}}),
        define(Opcode::szext, "d <- a, length", "The low bits of a, extended with their sign or with zeros.",
               on<Pipe::alu>,
               {{{u32}, common<extension<uint32_t>>, {}, {clamp, wrap}},
                {{s32}, common<extension<int32_t>>, {}, {clamp, wrap}}}),
        define(Opcode::brev, "d <- a", "The bits in reverse order.", on<Pipe::xu>,
               {{integers_32, common<reversed<uint32_t>>}, {integers_64, rare<reversed<uint64_t>>}}),
        define(Opcode::popc, "d <- a", "The number of set bits.", on<Pipe::xu>,
               {{integers_32, common<ones<uint32_t>>}, {integers_64, common<ones<uint64_t>>}}),
        define(Opcode::clz, "d <- a", "The number of leading zeros.", on<Pipe::xu>,
               {{integers_32, common<leading_zeros<uint32_t>>}, {integers_64, rare<leading_zeros<uint64_t>>}}),
        define(Opcode::bfind, "d <- a", "The highest bit that differs from the sign, or -1.", on<Pipe::xu>,
               {{{u32}, common<leading_bit<uint32_t>>, {}, {shiftamt}},
                {{s32}, rare<leading_bit<int32_t>>, {}, {shiftamt}},
                {{u64}, rare<leading_bit<uint64_t>>, {}, {shiftamt}},
                {{s64}, rare<leading_bit<int64_t>>, {}, {shiftamt}}}),
        define(Opcode::fns, "d <- mask, base, n", "The n-th set bit from base, or -1.", on<Pipe::alu>,
               {{{b32}, rare<nth_set_bit>}}),
        define(Opcode::prmt, "d <- a, b, selector", "Four bytes picked from b:a.", on<Pipe::alu>,
               {{integers_32, common<permuted>},
                {integers_32, rare<permuted_in_mode<0x6543'5432'4321'3210>>, {f4e}},
                {integers_32, rare<permuted_in_mode<0x0123'7012'6701'5670>>, {b4e}},
                {integers_32, rare<permuted_in_mode<0x3333'2222'1111'0000>>, {rc8}},
                {integers_32, rare<permuted_in_mode<0x3333'3222'3211'3210>>, {ecl}},
                {integers_32, rare<permuted_in_mode<0x3210'2210'1110'0000>>, {ecr}},
                {integers_32, rare<permuted_in_mode<0x3232'1010'3232'1010>>, {rc16}}}),
    },
    Family::Sources::adjustable};

}  // namespace
}  // namespace warpsim::isa::ops
