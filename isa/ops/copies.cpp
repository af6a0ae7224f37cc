// Asynchronous copies: each thread's few bytes, or many in bulk.
#include <fmt/core.h>

#include <algorithm>

#include "isa/ops/access.h"
#include "isa/types.h"

namespace warpsim::isa {
namespace {

using enum Modifier;

// A copy of fewer bytes than its size is read a byte at a time, since the rest may lie past the allocation.
bool read_part(Machine& machine, Addresses source, unsigned lane, uint32_t bytes, std::array<Row, 4>& data) {
  source.form.bytes = 1;
  for (uint32_t byte = 0; byte < bytes; ++byte, ++source.displacement) {
    Row value;
    if (!access(machine, source, 1U << lane, {Footprint::Kind::load, moves_of(1).load, {}, &value, true})) return false;
    data[byte / 4].lane[lane] |= value.lane[lane] << (8 * (byte % 4));
  }
  return true;
}

// The data moves at once. Only the timing model waits for it.
void copy_async(Registers& registers, const Op& op, LaneMask lanes) {
  const AddressForm form = AddressForm::of(op);
  const Moves moves = moves_of(form.bytes);
  const Row* global_base = registers.row(op.sources[2]);
  const Addresses source{global_base, global_base + 1, wide_value(registers.row(op.sources[3]), 0), form};
  LaneMask whole = lanes & registers.mask(op.sources[5]);
  std::array<Row, 4> data{};
  if (form.variant != 0) {
    const Row& sizes = *registers.row(op.sources[4]);
    for (LaneMask rest = whole; rest != 0; rest &= rest - 1) {
      const unsigned lane = first_lane(rest);
      if (sizes.lane[lane] >= form.bytes) continue;
      whole &= ~(1U << lane);
      if (!read_part(*registers.machine, source, lane, sizes.lane[lane], data)) return;
    }
  }
  const Request read{Footprint::Kind::load, moves.load, {}, data.data(), true};
  if (whole != 0 && !access(*registers.machine, source, whole, read)) return;
  const Addresses target{registers.row(op.sources[0]),
                         nullptr,
                         registers.row(op.sources[1])->lane[0],
                         {.space = Space::shared, .bytes = form.bytes}};
  access(*registers.machine, target, lanes, {Footprint::Kind::store, moves.store, data});
}

Handler select_copy(const Instruction& instruction, Op& op) {
  const std::vector<Operand>& sources = instruction.sources;
  const auto bytes = static_cast<uint8_t>(bits_of(instruction.type()) / 8);
  if (bytes < 4 || varies(sources[1]) || varies(sources[3])) return nullptr;
  expect_widths(instruction, {}, {0, 0, 2, 2, 1});
  const bool may_be_short =
      sources.size() > 4 && (sources[4].kind != Operand::Kind::immediate || sources[4].value < bytes);
  op.detail = std::bit_cast<uint32_t>(AddressForm{.variant = static_cast<uint8_t>(may_be_short), .bytes = bytes});
  return copy_async;
}

constexpr uint8_t bulk_piece_bytes = 16;

BulkCopy::Kind kind_of_bulk(const Instruction& instruction) {
  if (!instruction.has(global)) return BulkCopy::Kind::within_shared;
  return instruction.has(to) ? BulkCopy::Kind::to_global : BulkCopy::Kind::from_global;
}

// Moves one lane's bytes. The whole warp lends a hand, unless an observer would then blame the wrong thread.
bool move_in_bulk(Machine& machine, Addresses target, Addresses source, uint32_t bytes, unsigned lane) try {
  if (bytes % bulk_piece_bytes != 0) {
    throw Violation{Violation::Kind::misaligned, lane,
                    fmt::format("a bulk copy of {} bytes, which is not a multiple of {}", bytes, bulk_piece_bytes)};
  }
  const bool alone = machine.observed();
  const Row zeros{};
  Row offsets{};
  for (unsigned each = 0; each < warp_size && !alone; ++each) offsets.lane[each] = each * bulk_piece_bytes;
  target.low = source.low = &offsets;
  target.high = source.high = &zeros;
  const Moves moves = moves_of(bulk_piece_bytes);
  std::array<Row, words_for(bulk_piece_bytes)> data;
  while (bytes != 0) {
    const uint32_t pieces = alone ? 1 : std::min<uint32_t>(bytes / bulk_piece_bytes, warp_size);
    const LaneMask lanes = alone ? 1U << lane : all_lanes >> (warp_size - pieces);
    if (!access(machine, source, lanes, {Footprint::Kind::load, moves.load, {}, data.data(), true})) return false;
    access(machine, target, lanes, {Footprint::Kind::store, moves.store, data});
    const uint32_t moved = pieces * bulk_piece_bytes;
    source.displacement += moved;
    target.displacement += moved;
    bytes -= moved;
  }
  return true;
} catch (Violation& violation) {
  violation.lane = lane;
  throw;
}

// As with cp_async, the data moves at once.
void copy_in_bulk(Registers& registers, const Op& op, LaneMask lanes) {
  const BulkCopy::Kind kind = kind_of_bulk(*op.instruction);
  const auto start_of = [&](size_t source, bool is_global, unsigned lane) {
    const Row* const rows = registers.row(op.sources[source]);
    return Addresses{.displacement = is_global ? wide_value(rows, lane) : rows->lane[lane],
                     .form = {.space = is_global ? Space::global : Space::shared, .bytes = bulk_piece_bytes}};
  };
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
    const unsigned lane = first_lane(rest);
    const Addresses target = start_of(0, kind == BulkCopy::Kind::to_global, lane);
    const Addresses source = start_of(1, kind == BulkCopy::Kind::from_global, lane);
    const uint32_t bytes = registers.row(op.sources[2])->lane[lane];
    if (!move_in_bulk(*registers.machine, target, source, bytes, lane)) return;
    const Addresses& far_side = kind == BulkCopy::Kind::to_global ? target : source;
    registers.machine->note({kind, far_side.displacement, bytes, registers.row(op.sources[3])->lane[lane]});
  }
}

Handler select_bulk(const Instruction& instruction, Op& /*op*/) {
  if (instruction.has(to) && !instruction.has(global)) return nullptr;
  const BulkCopy::Kind kind = kind_of_bulk(instruction);
  expect_widths(instruction, {},
                {kind == BulkCopy::Kind::to_global ? 2U : 1U, kind == BulkCopy::Kind::from_global ? 2U : 1U, 1, 1});
  return copy_in_bulk;
}

Handler select_nothing(const Instruction& /*instruction*/, Op& /*op*/) { return do_nothing; }

const Family family{
    "Asynchronous copies",
    {
        {Opcode::cp_async,
         "<- shared base, offset, global base, offset [bytes to read, p]",
         "Starts a copy of 32 to 128 bits from global to shared memory. What is not read is filled with zeros, and "
         "nothing is read unless `p`.",
         {shared, global, cg},
         on<Pipe::lsu>,
         select_copy},
        {Opcode::cp_bulk,
         "<- target, source, bytes [mbarrier]",
         "Starts a copy of a multiple of 16 bytes within shared memory, from `.global` memory, or `.to.global` memory. "
         "A test of the mbarrier at that shared address waits for the first two, and `cp_wait` for the last.",
         {to, global},
         on<Pipe::lsu>,
         select_bulk},
        {Opcode::cp_commit,
         "",
         "Closes a group of copies; with `.bulk`, of bulk stores alone.",
         {bulk},
         on<Pipe::lsu>,
         select_nothing},
        {Opcode::cp_wait,
         "<- n",
         "Waits until at most `n` groups of copies are pending.",
         {bulk},
         on<Pipe::none>,
         select_nothing},
    }};

}  // namespace
}  // namespace warpsim::isa
