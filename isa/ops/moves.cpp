// Moves, selections, and operations on signs.
#include "isa/names.h"
#include "isa/ops/lanewise.h"

namespace warpsim::isa::ops {
namespace {

// Floats move as bits, so that a NaN keeps its payload.
template <class T>
Word<T> copy(T a) {
  return to_bits(a);
}

// As a lanewise body, this would become a call to memcpy.
void copy_word(Registers& registers, const Op& op, LaneMask lanes) {
  blend(*registers.row(op.sources[0]), *registers.row(op.destinations[0]), op.destinations[0].written(lanes));
}

Handler word_move(const Instruction& instruction, Op& op) {
  const Handler adjusting = common<copy<uint32_t>>(instruction, op);
  return adjusting != nullptr && op.sources[0].flags == 0 ? vectorised<copy_word>(op) : adjusting;
}

void copy_predicate(Registers& registers, const Op& op, LaneMask lanes) {
  registers.set_mask(op.destinations[0], registers.mask(op.sources[0]), lanes);
}

void copy_first_lane(Registers& registers, const Op& op, LaneMask lanes) {
  for (unsigned word = 0; word < op.detail; ++word) {
    const uint32_t value = registers.row(op.sources[0])[word].lane[std::countr_zero(lanes)];
    registers.row(op.destinations[0])[word].lane.fill(value);
  }
}

void copy_to_barrier(Registers& registers, const Op& op, LaneMask lanes) {
  registers.masks[op.destinations[0].index] = registers.row(op.sources[0])->lane[std::countr_zero(lanes)];
}

void copy_from_barrier(Registers& registers, const Op& op, LaneMask lanes) {
  const Slot destination = op.destinations[0];
  const LaneMask members = registers.mask(op.sources[0]);
  for_each_bit(destination.written(lanes), [&](unsigned lane) { registers.row(destination)->lane[lane] = members; });
}

Handler predicate_move(const Instruction& instruction, Op& /*op*/) {
  expect_uniform_sources(instruction);
  return instruction.destinations[0].is_predicate() && instruction.sources[0].is_predicate() ? copy_predicate : nullptr;
}

// The moves between a value for each lane and one for the whole warp.
Handler warp_move(const Instruction& instruction, Op& op) {
  using Kind = Operand::Kind;
  const Operand& destination = instruction.destinations[0];
  const Operand& source = instruction.sources[0];
  const unsigned words = words_of(instruction.type());
  if (op.sources[0].flags != 0) return nullptr;
  expect_widths(instruction, {words}, {words});
  if (destination.kind == Kind::barrier && (source.is_register() || source.kind == Kind::immediate)) {
    return copy_to_barrier;
  }
  if (source.kind == Kind::barrier && destination.is_register() && words == 1) return copy_from_barrier;
  op.detail = words;
  return destination.kind == Kind::uniform_reg && source.kind == Kind::reg ? copy_first_lane : nullptr;
}

template <class T>
Word<T> selection(T a, T b, bool p) {
  return to_bits(choose(p, a, b));
}

// The hardware adds -0, so a NaN comes out as from any sum.
float identity(float a) { return a; }

// `abs` and `neg` are moves whose source has the flag.
template <Selector select>
Handler with_sign_change(const Instruction& instruction, Op& op) {
  uint8_t& flags = op.sources[0].flags;
  if ((flags & Slot::invert) != 0) return nullptr;
  flags = instruction.opcode == Opcode::neg ? flags ^ Slot::negate : (flags & ~Slot::negate) | Slot::absolute;
  return select(instruction, op);
}

double quiet_identity(double a) { return with_nan_of(a, a); }

template <class T>
Word<T> with_sign_of(T a, T b) {
  return to_bits(std::copysign(b, a));
}

// p2r and r2p reach the hardware's predicates, p0 to p6, through one byte of a register.
constexpr unsigned hardware_predicates = 7;

void predicates_to_register(Registers& registers, const Op& op, LaneMask lanes) {
  Row result = *registers.row(op.sources[0]);
  for_each_bit(op.detail >> 8, [&](unsigned predicate) {
    const LaneMask set = registers.masks[Registers::first_predicate + predicate];
    const uint32_t bit = 1U << (predicate + (op.detail & 0xff));
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      result.lane[lane] = (result.lane[lane] & ~bit) | (bit & mask_if((set & lane_bits.lane[lane]) != 0));
    }
  });
  blend(result, *registers.row(op.destinations[0]), lanes);
}

void register_to_predicates(Registers& registers, const Op& op, LaneMask lanes) {
  const Row& source = *registers.row(op.sources[0]);
  for_each_bit(op.detail >> 8, [&](unsigned predicate) {
    const uint32_t bit = 1U << (predicate + (op.detail & 0xff));
    LaneMask set = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      set |= lane_bits.lane[lane] & mask_if((source.lane[lane] & bit) != 0);
    }
    registers.set_mask({.index = static_cast<uint16_t>(Registers::first_predicate + predicate)}, set, lanes);
  });
}

// The detail is the mask of predicates, above a byte that holds the shift of the register's byte.
template <Handler handler>
Handler predicate_transfer(const Instruction& instruction, Op& op) {
  expect_widths(instruction, {1}, {1, 1});
  const Operand& mask = instruction.sources[1];
  if (mask.kind != Operand::Kind::immediate || op.sources[0].flags != 0 || op.sources[1].flags != 0) return nullptr;
  if ((op.destinations[0].flags & Slot::uniform) != 0) return nullptr;
  const std::vector<Modifier> named = members_of(instruction.modifiers);
  const int byte = named.empty() ? 0 : static_cast<int>(named.front()) - static_cast<int>(Modifier::byte0);
  op.detail = (mask.value & ((1U << hardware_predicates) - 1)) << 8 | 8 * byte;
  return vectorised<handler>(op);
}

using enum Modifier;
using enum Type;

constexpr Types words = integers_16 | integers_32 | Types{b8, u8, s8, u16x2, s16x2, e4m3x2, e5m2x2, tf32};

Definition sign_change(Opcode opcode, std::string_view summary) {
  return define(opcode, "d <- a", summary, by_type<Pipe::alu>,
                {{{s16}, with_sign_change<rare<copy<int16_t>>>},
                 {{s32}, with_sign_change<common<copy<uint32_t>>>},
                 {{s64}, with_sign_change<common<copy<uint64_t>>>},
                 {{f32}, with_sign_change<common<identity>>, {}, {ftz}},
                 {{f64}, with_sign_change<common<quiet_identity>>},
                 {f16_types, with_sign_change<common<each_half<identity, F16>>>, {}, {ftz}},
                 {bf16_types, with_sign_change<common<each_half<identity, Bf16>>>}});
}

const Family family{
    "Moves and signs",
    {
        sign_change(Opcode::abs, "Absolute value."),
        sign_change(Opcode::neg, "Negation."),
        define(Opcode::copysign, "d <- a, b", "b, with the sign of a.", on<Pipe::alu>,
               {{{f32}, common<with_sign_of<float>>}, {{f64}, common<with_sign_of<double>>}}),
        define(Opcode::mov, "d or barrier <- a or barrier",
               "Copy. A barrier or a uniform register takes the first active lane's value.", on<Pipe::alu>,
               {{{pred}, predicate_move},
                {integers_16 | integers_32 | integers_64 | Types{f32, f64}, warp_move},
                {words, word_move},
                {integers_64, common<copy<uint64_t>>},
                {{f32}, common<copy<float>>},
                {{f64}, common<copy<double>>},
                {f16_types | bf16_types, common<copy<F16>>}}),
        define(Opcode::selp, "d <- a, b, p", "a where p is true, and b elsewhere.", on<Pipe::alu>,
               {{words, common<selection<uint32_t>>},
                {integers_64, common<selection<uint64_t>>},
                {{f32}, common<selection<float>>},
                {{f64}, common<selection<double>>}}),
        define(Opcode::p2r, "d <- a, mask", "a, with the masked bits of one byte replaced by p0 to p6.", on<Pipe::alu>,
               {{integers_32 | Types{none},
                 predicate_transfer<predicates_to_register>,
                 {},
                 {byte0, byte1, byte2, byte3}}}),
        define(Opcode::r2p, "<- a, mask", "Sets p0 to p6 from the masked bits of one byte of a.", on<Pipe::alu>,
               {{integers_32 | Types{none},
                 predicate_transfer<register_to_predicates>,
                 {},
                 {byte0, byte1, byte2, byte3}}}),
    },
    Family::Sources::adjustable};

}  // namespace
}  // namespace warpsim::isa::ops
