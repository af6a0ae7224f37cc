// Atomic read-modify-writes. A warp's lanes take their turns lowest first.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "isa/float_formats.h"
#include "isa/ops/access.h"
#include "isa/types.h"

namespace warpsim::isa {
namespace {

using enum Modifier;
using Bits128 = std::array<uint32_t, 4>;

template <class T>
T read(const Row* rows, unsigned lane) {
  std::array<uint32_t, words_for(sizeof(T))> words;
  for (size_t word = 0; word < words.size(); ++word) words[word] = rows[word].lane[lane];
  T value;
  std::memcpy(&value, words.data(), sizeof value);
  return value;
}

template <class T>
void write(Row* rows, unsigned lane, T value) {
  std::array<uint32_t, words_for(sizeof(T))> words{};
  std::memcpy(words.data(), &value, sizeof value);
  for (size_t word = 0; word < words.size(); ++word) rows[word].lane[lane] = words[word];
}

// Replaces each of a lane's elements with combine(old, a) or combine(old, a, b).
template <class T, auto combine>
void modify(std::byte* memory, const Footprint& footprint, const Row* operands, Row* results) {
  constexpr size_t words = words_for(sizeof(T));
  const Footprint kept = footprint;  // Which the stores below cannot overwrite.
  for (size_t element = 0; element < kept.bytes / sizeof(T); ++element) {
    for_each_bit(kept.lanes, [&](unsigned lane) {
      std::byte* const place = memory + kept.offset(lane) + element * sizeof(T);
      T old;
      std::memcpy(&old, place, sizeof old);
      T updated = read<T>(operands + element * words, lane);
      if constexpr (std::is_invocable_v<decltype(combine), T, T>) {
        updated = static_cast<T>(combine(old, updated));
      } else {
        updated = combine(old, updated, read<T>(operands + words, lane));
      }
      std::memcpy(place, &updated, sizeof updated);
      if (results != nullptr) write(results + element * words, lane, old);
    });
  }
}

constexpr auto least = [](auto a, auto b) { return std::min(a, b); };
constexpr auto greatest = [](auto a, auto b) { return std::max(a, b); };
constexpr auto replace = [](auto /*old*/, auto a) { return a; };
constexpr auto replace_if_equal = [](auto old, auto a, auto b) { return old == a ? b : old; };
constexpr auto count_up = [](uint32_t old, uint32_t limit) { return old >= limit ? 0 : old + 1; };
constexpr auto count_down = [](uint32_t old, uint32_t limit) { return old == 0 || old > limit ? limit : old - 1; };

uint32_t add_single(uint32_t a, uint32_t b) {
  const float sum = std::bit_cast<float>(a) + std::bit_cast<float>(b);
  return std::isnan(sum) ? f32_format.nan() : std::bit_cast<uint32_t>(sum);
}

uint32_t add_single_flushed(uint32_t a, uint32_t b) {
  return f32_format.flushed(add_single(f32_format.flushed(a), f32_format.flushed(b)));
}

// Passes on the first NaN among its operands, with `quiet` set in it.
template <uint64_t quiet>
uint64_t add_double(uint64_t a, uint64_t b) {
  constexpr uint64_t default_nan = 0xfff8'0000'0000'0000;
  const double sum = std::bit_cast<double>(a) + std::bit_cast<double>(b);
  if (!std::isnan(sum)) return std::bit_cast<uint64_t>(sum);
  if (std::isnan(std::bit_cast<double>(a))) return a | quiet;
  return std::isnan(std::bit_cast<double>(b)) ? b | quiet : default_nan;
}

uint64_t add_double_in_l2(uint64_t old, uint64_t a) { return add_double<0>(a, old); }

// L2 has adders of its own, which flush subnormal singles and keep signalling NaNs. Shared memory uses the SM's.
template <class T, auto in_l2, auto in_sm>
void add_floats(std::byte* memory, const Footprint& footprint, const Row* operands, Row* results) {
  (footprint.space == Space::shared ? modify<T, in_sm> : modify<T, in_l2>)(memory, footprint, operands, results);
}

// These pass over a NaN, and put -0 below +0.
constexpr auto least_number = [](float a, float b) {
  return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a;
};
constexpr auto greatest_number = [](float a, float b) { return -least_number(-a, -b); };

// Works on both halves of a word.
template <FloatFormat format, auto combine>
uint32_t on_halves(uint32_t a, uint32_t b) {
  const auto half = [&](unsigned shift) {
    return narrow<format>(combine(widen<format>(a >> shift & 0xffffU), widen<format>(b >> shift & 0xffffU))) << shift;
  };
  return half(0) | half(16);
}

struct Atomic {
  Modifier operation;
  Type type;  // An untyped one serves all types of its size.
  Transfer transfer;
};

// Vectors of halves are taken as pairs.
constexpr std::array atomics{
    Atomic{add, Type::f16, modify<uint16_t, on_halves<f16_format, std::plus<float>{}>>},
    Atomic{add, Type::bf16, modify<uint16_t, on_halves<bf16_format, std::plus<float>{}>>},
    Atomic{add, Type::f16x2, modify<uint32_t, on_halves<f16_format, std::plus<float>{}>>},
    Atomic{add, Type::bf16x2, modify<uint32_t, on_halves<bf16_format, std::plus<float>{}>>},
    Atomic{min, Type::f16x2, modify<uint32_t, on_halves<f16_format, least_number>>},
    Atomic{min, Type::bf16x2, modify<uint32_t, on_halves<bf16_format, least_number>>},
    Atomic{max, Type::f16x2, modify<uint32_t, on_halves<f16_format, greatest_number>>},
    Atomic{max, Type::bf16x2, modify<uint32_t, on_halves<bf16_format, greatest_number>>},
    Atomic{add, Type::f32, add_floats<uint32_t, add_single_flushed, add_single>},
    Atomic{add, Type::f64, add_floats<uint64_t, add_double_in_l2, add_double<1ULL << 51U>>},
    Atomic{add, Type::u32, modify<uint32_t, std::plus<uint32_t>{}>},
    Atomic{add, Type::s32, modify<uint32_t, std::plus<uint32_t>{}>},
    Atomic{add, Type::u64, modify<uint64_t, std::plus<uint64_t>{}>},
    Atomic{add, Type::s64, modify<uint64_t, std::plus<uint64_t>{}>},
    Atomic{min, Type::u32, modify<uint32_t, least>},
    Atomic{min, Type::s32, modify<int32_t, least>},
    Atomic{min, Type::u64, modify<uint64_t, least>},
    Atomic{min, Type::s64, modify<int64_t, least>},
    Atomic{max, Type::u32, modify<uint32_t, greatest>},
    Atomic{max, Type::s32, modify<int32_t, greatest>},
    Atomic{max, Type::u64, modify<uint64_t, greatest>},
    Atomic{max, Type::s64, modify<int64_t, greatest>},
    Atomic{inc, Type::u32, modify<uint32_t, count_up>},
    Atomic{dec, Type::u32, modify<uint32_t, count_down>},
    Atomic{and_, Type::b32, modify<uint32_t, std::bit_and<uint32_t>{}>},
    Atomic{and_, Type::b64, modify<uint64_t, std::bit_and<uint64_t>{}>},
    Atomic{or_, Type::b32, modify<uint32_t, std::bit_or<uint32_t>{}>},
    Atomic{or_, Type::b64, modify<uint64_t, std::bit_or<uint64_t>{}>},
    Atomic{xor_, Type::b32, modify<uint32_t, std::bit_xor<uint32_t>{}>},
    Atomic{xor_, Type::b64, modify<uint64_t, std::bit_xor<uint64_t>{}>},
    Atomic{exch, Type::b32, modify<uint32_t, replace>},
    Atomic{exch, Type::b64, modify<uint64_t, replace>},
    Atomic{exch, Type::b128, modify<Bits128, replace>},
    Atomic{cas, Type::b16, modify<uint16_t, replace_if_equal>},
    Atomic{cas, Type::b32, modify<uint32_t, replace_if_equal>},
    Atomic{cas, Type::b64, modify<uint64_t, replace_if_equal>},
    Atomic{cas, Type::b128, modify<Bits128, replace_if_equal>},
};

void run_atomic(Registers& registers, const Op& op, LaneMask lanes) {
  std::array<Row, 8> scratch;
  access(registers, op, lanes, atomic_request(registers, op, 3, scratch));
}

// Shared memory lets one lane of each bank try: for 64 bits, one in each half of the warp. Measured on an H100.
LaneMask first_in_each_bank(const Registers& registers, const Op& op, LaneMask lanes) {
  const unsigned bytes = AddressForm::of(op).bytes;
  LaneMask chosen = 0;
  uint32_t taken = 0;
  for_each_bit(lanes, [&](unsigned lane) {
    const uint32_t address = registers.row(op.sources[0])->lane[lane] + registers.row(op.sources[1])->lane[lane];
    const unsigned banks = sizeof(Row) / bytes;
    const uint32_t bank = 1U << (lane / banks * banks + address / bytes % banks);
    chosen |= ((taken & bank) == 0 ? 1U : 0U) << lane;
    taken |= bank;
  });
  return chosen;
}

// The step of the loop with which machine code does the atomics that shared memory lacks.
template <class T>
void try_to_store(Registers& registers, const Op& op, LaneMask lanes) {
  std::array<Row, 8> scratch;
  Request request = atomic_request(registers, op, 3, scratch);
  request.transfer = [](std::byte* memory, const Footprint& footprint, const Row* operands, Row* results) {
    std::array<Row, 2> old;
    modify<T, replace_if_equal>(memory, footprint, operands, old.data());
    for_each_bit(results == nullptr ? 0 : footprint.lanes, [&](unsigned lane) {
      results->lane[lane] = read<T>(old.data(), lane) == read<T>(operands, lane) ? 1 : 0;
    });
  };
  const LaneMask trying = first_in_each_bank(registers, op, lanes);
  access(registers, op, trying, request);
  copy_lanes({}, *registers.row(op.destinations[0]), lanes & ~trying);
}

Handler select_atomic(const Instruction& instruction, Op& op) {
  const std::optional<AddressForm> atomic = decode_atomic(instruction, 3);
  if (!atomic) return nullptr;
  const unsigned words = words_for(atomic->bytes);
  expect_widths(instruction, {instruction.has(test) ? 1 : words}, {0, 0, 0, words, words});
  decode_address(instruction, op, atomic->bytes, atomic->variant);
  if (!instruction.has(test)) return run_atomic;
  if (!instruction.has(cas)) return nullptr;
  return atomic->bytes == 4 ? try_to_store<uint32_t> : atomic->bytes == 8 ? try_to_store<uint64_t> : nullptr;
}

const Family family{
    "Atomics",
    {
        {Opcode::atom, "d <- ADDR, a [b]",
         "Combines `a` with the value in memory, and returns the old one. `.cas` stores `b` if that equals `a`. With "
         "the zero register as `d` it is a reduction, which nothing waits for. With `.cas.test`, only the lowest lane "
         "of each bank tries, and `d` is whether it stored.",
         with_access_modifiers({add, min, max, inc, dec, and_, or_, xor_, exch, cas, test, v2, v4, v8, ftz, rn}),
         on<Pipe::lsu>, select_atomic},
    }};

}  // namespace

std::optional<AddressForm> decode_atomic(const Instruction& instruction, size_t first_operand) {
  const unsigned count = instruction.has(v8) ? 8 : instruction.has(v4) ? 4 : instruction.has(v2) ? 2 : 1;
  Type type = instruction.type();
  const unsigned bytes = count * bits_of(type) / 8;
  if (count > 1 && type == Type::f16) type = Type::f16x2;
  if (count > 1 && type == Type::bf16) type = Type::bf16x2;
  const auto* const found = std::ranges::find_if(atomics, [&](const Atomic& atomic) {
    return instruction.has(atomic.operation) &&
           (atomic.type == type || (is_untyped(atomic.type) && bits_of(atomic.type) == bits_of(type)));
  });
  const bool fits = instruction.modifiers.count_of({add, min, max, inc, dec, and_, or_, xor_, exch, cas}) == 1 &&
                    instruction.sources.size() == first_operand + (instruction.has(cas) ? 2 : 1) &&
                    !instruction.destinations[0].is_uniform() && bytes <= sizeof(Bits128) &&
                    (count == 1 || is_float(type));
  if (found == atomics.end() || !fits) return std::nullopt;
  return AddressForm{.variant = static_cast<uint8_t>(found - atomics.begin()), .bytes = static_cast<uint8_t>(bytes)};
}

Request atomic_request(const Registers& registers, const Op& op, size_t first_operand, std::array<Row, 8>& scratch) {
  const AddressForm form = AddressForm::of(op);
  const Atomic& atomic = atomics[form.variant];
  const size_t words = words_for(form.bytes);
  Request request{Footprint::Kind::atomic, atomic.transfer, {registers.row(op.sources[first_operand]), words}};
  if (op.instruction->destinations[0].index != Operand::hardwired) request.results = registers.row(op.destinations[0]);
  if (atomic.operation == cas) {
    std::ranges::copy(request.operands, scratch.begin());
    std::copy_n(registers.row(op.sources[first_operand + 1]), words, &scratch[words]);
    request.operands = {scratch.data(), 2 * words};
  }
  return request;
}

}  // namespace warpsim::isa
