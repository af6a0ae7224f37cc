// What moves tiles through shared memory: matrix loads and stores, and mbarriers.
#include <cstring>

#include "isa/ops/access.h"

namespace warpsim::isa {
namespace {

using enum Modifier;

// Lane 8m + r gives the address of row r of matrix m: eight halves. In the registers, lane 4r + c of register m holds
// that row's halves 2c and 2c + 1.
constexpr unsigned matrix_side = 8;
constexpr unsigned matrix_row_bytes = 16;

// Calls `move(memory, matrix, byte of its register, bytes)` for each piece of each lane's row.
template <bool transposed, class Move>
void for_each_piece(std::byte* memory, const Footprint& footprint, Move move) {
  const Footprint kept = footprint;  // Which the moves cannot overwrite.
  for_each_bit(kept.lanes, [&](unsigned lane) {
    std::byte* const row = memory + kept.offset(lane);
    const size_t number = lane % matrix_side;
    if constexpr (transposed) {
      for (size_t column = 0; column < matrix_side; ++column) {
        move(row + 2 * column, lane / matrix_side, column * matrix_row_bytes + 2 * number, 2);
      }
    } else {
      move(row, lane / matrix_side, number * matrix_row_bytes, matrix_row_bytes);
    }
  });
}

template <bool transposed>
void read_matrices(std::byte* memory, const Footprint& footprint, const Row* /*operands*/, Row* results) {
  for_each_piece<transposed>(memory, footprint, [&](const std::byte* from, unsigned matrix, size_t byte, size_t bytes) {
    std::memcpy(reinterpret_cast<std::byte*>(results + matrix) + byte, from, bytes);
  });
}

template <bool transposed>
void write_matrices(std::byte* memory, const Footprint& footprint, const Row* operands, Row* /*results*/) {
  for_each_piece<transposed>(memory, footprint, [&](std::byte* to, unsigned matrix, size_t byte, size_t bytes) {
    std::memcpy(to, reinterpret_cast<const std::byte*>(operands + matrix) + byte, bytes);
  });
}

LaneMask lanes_with_rows(unsigned matrices) { return all_lanes >> (warp_size - matrices * matrix_side); }

template <bool transposed>
void load_matrices(Registers& registers, const Op& op, LaneMask lanes) {
  lanes &= lanes_with_rows(AddressForm::of(op).variant);
  if (lanes == 0) return;
  access(registers, op, lanes,
         {Footprint::Kind::load, read_matrices<transposed>, {}, registers.row(op.destinations[0])});
}

template <bool transposed>
void store_matrices(Registers& registers, const Op& op, LaneMask lanes) {
  const unsigned count = AddressForm::of(op).variant;
  lanes &= lanes_with_rows(count);
  if (lanes == 0) return;
  access(registers, op, lanes,
         {Footprint::Kind::store, write_matrices<transposed>, {registers.row(op.sources[3]), count}});
}

// These instructions reach only shared memory, so the low word of a generic address is enough.
void decode_shared_address(const Instruction& instruction, Op& op, unsigned bytes, uint8_t variant = 0) {
  decode_address(instruction, op, bytes, variant);
  AddressForm form = AddressForm::of(op);
  form.space = Space::shared;
  form.flags &= ~(AddressForm::generic | AddressForm::ordered);
  op.detail = std::bit_cast<uint32_t>(form);
}

Handler select_matrices(const Instruction& instruction, Op& op) {
  if (instruction.modifiers.count_of({x1, x2, x4}) != 1) return nullptr;
  const uint8_t count = instruction.has(x4) ? 4 : instruction.has(x2) ? 2 : 1;
  expect_widths(instruction, {count}, {0, 0, 0, count});
  decode_shared_address(instruction, op, matrix_row_bytes, count);
  if (instruction.opcode == Opcode::ldmatrix)
    return instruction.has(trans) ? load_matrices<true> : load_matrices<false>;
  return instruction.has(trans) ? store_matrices<true> : store_matrices<false>;
}

// An mbarrier's word, laid out as sm_90's code builds and reads it. Counts are kept negated, and rise to zero.
class Mbarrier {
 public:
  explicit Mbarrier(uint64_t word) : word_(word) {}

  static Mbarrier expecting(uint32_t count) {
    Mbarrier barrier(0);
    barrier.add(expected, -count);
    barrier.add(arrivals, -count);
    return barrier;
  }

  [[nodiscard]] uint64_t word() const { return word_; }
  [[nodiscard]] uint32_t phase() const { return word_ >> phase_bit; }
  [[nodiscard]] uint32_t pending_arrivals() const { return -get(arrivals) & count_mask; }

  void expect_bytes(uint32_t bytes) { add(transactions, -bytes); }
  void complete_bytes(uint32_t bytes) {
    add(transactions, bytes);
    end_phase_if_complete();
  }
  void drop(uint32_t count) { add(expected, count); }
  void arrive(uint32_t count) {
    add(arrivals, count);
    end_phase_if_complete();
  }

 private:
  enum Field : uint8_t { expected = 1, transactions = 21, arrivals = 43 };  // Their lowest bits.
  static constexpr uint32_t count_mask = 0xfffff;
  static constexpr unsigned phase_bit = 63;

  [[nodiscard]] uint32_t get(Field field) const { return word_ >> field & count_mask; }
  void add(Field field, uint32_t amount) {
    word_ ^= uint64_t{(get(field) ^ (get(field) + amount)) & count_mask} << field;
  }
  void end_phase_if_complete() {
    if (get(arrivals) != 0 || get(transactions) != 0) return;
    add(arrivals, get(expected));
    word_ ^= 1ULL << phase_bit;
  }

  uint64_t word_;
};

// Applies `change(barrier, a)` for each lane, and returns the word from before as its token.
template <auto change>
void change_mbarrier(Registers& registers, const Op& op, LaneMask lanes) {
  const Transfer transfer = [](std::byte* memory, const Footprint& footprint, const Row* operands, Row* results) {
    for_each_bit(footprint.lanes, [&](unsigned lane) {
      uint64_t old = 0;
      std::memcpy(&old, memory + footprint.offset(lane), sizeof old);
      Mbarrier barrier(old);
      change(barrier, operands->lane[lane]);
      const uint64_t word = barrier.word();
      std::memcpy(memory + footprint.offset(lane), &word, sizeof word);
      set_wide_value(results, lane, old);
    });
  };
  std::array<Row, 2> token;
  access(registers, op, lanes, {Footprint::Kind::atomic, transfer, {registers.row(op.sources[3]), 1}, token.data()});
  if (op.instruction->destinations.empty()) return;
  for (unsigned word = 0; word < 2; ++word) copy_lanes(token[word], registers.row(op.destinations[0])[word], lanes);
}

// True once the phase that the last source names is over.
void test_mbarrier(Registers& registers, const Op& op, LaneMask lanes) {
  std::array<Row, 2> words;
  access(registers, op, lanes, {Footprint::Kind::load, moves_of(sizeof(uint64_t)).load, {}, words.data()});
  const bool by_parity = op.instruction->has(parity);
  const Row& given = registers.row(op.sources[3])[by_parity ? 0 : op.instruction->sources[3].width - 1];
  LaneMask over = 0;
  for_each_bit(lanes, [&](unsigned lane) {
    const uint32_t phase = by_parity ? given.lane[lane] & 1U : given.lane[lane] >> 31U;
    over |= (phase ^ Mbarrier(wide_value(words.data(), lane)).phase()) << lane;
  });
  registers.set_mask(op.destinations[0], over, lanes);
}

void count_pending(Registers& registers, const Op& op, LaneMask lanes) {
  for_each_bit(lanes, [&](unsigned lane) {
    const Mbarrier token(wide_value(registers.row(op.sources[0]), lane));
    registers.row(op.destinations[0])->lane[lane] = token.pending_arrivals();
  });
}

Handler select_arrival(const Instruction& instruction) {
  constexpr auto come = [](Mbarrier& barrier, uint32_t count) { barrier.arrive(count); };
  constexpr auto leave = [](Mbarrier& barrier, uint32_t count) { barrier.drop(count), barrier.arrive(count); };
  constexpr auto come_expecting = [](Mbarrier& barrier, uint32_t bytes) {
    barrier.expect_bytes(bytes), barrier.arrive(1);
  };
  constexpr auto leave_expecting = [](Mbarrier& barrier, uint32_t bytes) {
    barrier.expect_bytes(bytes), barrier.drop(1), barrier.arrive(1);
  };
  if (instruction.has(expect))
    return instruction.has(drop) ? change_mbarrier<leave_expecting> : change_mbarrier<come_expecting>;
  return instruction.has(drop) ? change_mbarrier<leave> : change_mbarrier<come>;
}

Handler select_mbarrier(const Instruction& instruction, Op& op) {
  const bool has_result = !instruction.destinations.empty();
  if (instruction.has(inval)) return do_nothing;
  if (instruction.has(test) != (has_result && instruction.destinations[0].is_predicate())) return nullptr;
  if (instruction.has(pending)) {
    expect_widths(instruction, {1}, {2});
    return has_result ? count_pending : nullptr;
  }
  if (instruction.sources.size() != 4) return nullptr;
  decode_shared_address(instruction, op, sizeof(uint64_t));
  if (instruction.has(test)) return test_mbarrier;
  expect_widths(instruction, {2}, {0, 0, 0, 1});
  if (instruction.modifiers.has_any({arrive, drop})) return select_arrival(instruction);
  constexpr auto start = [](Mbarrier& barrier, uint32_t count) { barrier = Mbarrier::expecting(count); };
  constexpr auto promise = [](Mbarrier& barrier, uint32_t bytes) { barrier.expect_bytes(bytes); };
  constexpr auto deliver = [](Mbarrier& barrier, uint32_t bytes) { barrier.complete_bytes(bytes); };
  if (instruction.has(init)) return change_mbarrier<start>;
  if (instruction.has(expect)) return change_mbarrier<promise>;
  return instruction.has(complete) ? change_mbarrier<deliver> : nullptr;
}

const Family family{
    "Staging through shared memory",
    {
        {Opcode::ldmatrix,
         "d <- ADDR",
         "Loads 8 x 8 matrices of halves. Each of the first lanes gives a row's address.",
         {shared, x1, x2, x4, trans},
         on<Pipe::lsu>,
         select_matrices},
        {Opcode::stmatrix, "<- ADDR, a", "Stores them.", {shared, x1, x2, x4, trans}, on<Pipe::lsu>, select_matrices},
        {Opcode::mbarrier,
         "[d or p] <- address [second, offset, a]",
         "A barrier in shared memory, at ADDR. `.init` and `.arrive` take a count, `.expect` and `.complete` a number "
         "of bytes; `d` is a token. `.test` asks whether the phase of a token, or of a `.parity`, is over. `.pending` "
         "takes only a token, and counts the arrivals that it still needed.",
         {shared, init, inval, arrive, drop, nocomplete, test, parity, pending, expect, complete, relaxed, acquire,
          release, cta},
         on<Pipe::lsu>,
         select_mbarrier},
    }};

}  // namespace
}  // namespace warpsim::isa
