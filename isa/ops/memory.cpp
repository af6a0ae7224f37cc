// Loads, stores, fences and generic addresses.
#include <algorithm>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/ops/access.h"
#include "isa/types.h"

namespace warpsim::isa {

using enum Modifier;

std::optional<Space> space_of(const Instruction& instruction) {
  if (instruction.modifiers.count_of({global, shared, local, const_}) > 1) {
    throw std::invalid_argument("it names more than one space");
  }
  if (instruction.has(global)) return Space::global;
  if (instruction.has(shared)) return Space::shared;
  if (instruction.has(local)) return Space::local;
  return instruction.has(const_) ? std::optional(Space::constant) : std::nullopt;
}

Modifiers with_access_modifiers(std::initializer_list<Modifier> others) {
  Modifiers all{global, shared, volatile_, relaxed, acquire, release, cta, gpu, sys, cg, cs, lu};
  for (const Modifier modifier : others) all.add(modifier);
  return all;
}

namespace {

bool is_narrow(const Operand& operand) { return operand.width == 1 && operand.kind != Operand::Kind::immediate; }

}  // namespace

void decode_address(const Instruction& instruction, Op& op, unsigned bytes, uint8_t variant) {
  const Operand& base = instruction.sources[0];
  const Operand& second = instruction.sources[1];
  const Operand& offset = instruction.sources[2];
  const std::optional<Space> space = space_of(instruction);
  if (base.width > 2 || second.width > 2) throw std::invalid_argument("an address has 32 or 64 bits");
  if (offset.kind != (space == Space::constant ? Operand::Kind::constant : Operand::Kind::immediate)) {
    throw std::invalid_argument("an address ends in a number, or for .const in a place in a bank");
  }
  AddressForm form{.space = space.value_or(Space::global), .variant = variant, .bytes = static_cast<uint8_t>(bytes)};
  if (space == Space::constant) form.variant = static_cast<uint8_t>(std::min(offset.index, 0xffU));
  if (!space) form.flags |= AddressForm::generic;
  if (is_narrow(base)) form.flags |= AddressForm::narrow_base;
  if (is_narrow(second)) form.flags |= AddressForm::narrow_second;
  if (varies(second) || (is_narrow(base) && form.space == Space::global)) form.flags |= AddressForm::varying_sum;
  if (instruction.modifiers.has_any({acquire, release}) && !instruction.has(cta) && form.space == Space::global) {
    form.flags |= AddressForm::ordered;
  }
  op.detail = std::bit_cast<uint32_t>(form);
}

namespace {

// A load into a uniform register: every lane gets the first active lane's value.
void load_uniform(Registers& registers, const Op& op, LaneMask lanes) {
  const unsigned bytes = AddressForm::of(op).bytes;
  moves_of(bytes, is_signed(op.instruction->type())).load_handler(registers, op, lanes);
  for (Row& row : std::span(registers.row(op.destinations[0]), words_for(bytes))) {
    row.lane.fill(uint32_t{row.lane[first_lane(lanes)]});
  }
}

Handler select_load(const Instruction& instruction, Op& op) {
  const unsigned bytes = bits_of(instruction.type()) / 8;
  expect_widths(instruction, {words_for(bytes)}, {});
  decode_address(instruction, op, bytes);
  const Handler handler = moves_of(bytes, is_signed(instruction.type())).load_handler;
  if (handler == nullptr || !instruction.destinations[0].is_uniform()) return handler;
  return instruction.has(const_) ? load_uniform : nullptr;
}

Handler select_store(const Instruction& instruction, Op& op) {
  const unsigned bytes = bits_of(instruction.type()) / 8;
  expect_widths(instruction, {}, {0, 0, 0, words_for(bytes)});
  decode_address(instruction, op, bytes);
  return moves_of(bytes).store_handler;
}

// An SM sees its own accesses in order, so a fence within the block has nothing to do.
Handler select_fence(const Instruction& instruction, Op& /*op*/) {
  if (!instruction.modifiers.has_any({gpu, sys})) return do_nothing;
  return [](Registers& registers, const Op&, LaneMask) { registers.machine->drain(false); };
}

// The part of the generic space that the instruction's space takes. Global memory is all that the others leave.
Machine::Window window_of(const Machine& machine, Space space, uint32_t bank) {
  constexpr uint64_t window_bytes = 1ULL << 32U;
  switch (space) {
    case Space::shared:
      return {shared_window_high * window_bytes, window_bytes};
    case Space::local:
      return {local_window_high * window_bytes, window_bytes};
    case Space::constant:
      return machine.constant_window(bank);
    default:
      return {};
  }
}

uint64_t address_in(const Registers& registers, const Op& op, unsigned lane) {
  const Row* rows = registers.row(op.sources[0]);
  return AddressForm::of(op).has(AddressForm::narrow_base) ? rows->lane[lane] : wide_value(rows, lane);
}

template <bool to_space>
void convert_address(Registers& registers, const Op& op, LaneMask lanes) {
  const AddressForm form = AddressForm::of(op);
  const uint64_t start = window_of(*registers.machine, form.space, form.variant).start;
  std::array<Row, 2> result;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    set_wide_value(result.data(), lane, address_in(registers, op, lane) + (to_space ? -start : start));
  }
  const Slot destination = op.destinations[0];
  for (unsigned word = 0; word < words_for(form.bytes); ++word) {
    copy_lanes(result[word], registers.row(destination)[word], destination.written(lanes));
  }
}

void test_space(Registers& registers, const Op& op, LaneMask lanes) {
  const AddressForm form = AddressForm::of(op);
  const auto lanes_in = [&](Space space, uint32_t bank) {
    const Machine::Window window = window_of(*registers.machine, space, bank);
    LaneMask inside = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      inside |= (address_in(registers, op, lane) - window.start < window.size ? 1U : 0U) << lane;
    }
    return inside;
  };
  const LaneMask inside =
      form.space != Space::global
          ? lanes_in(form.space, form.variant)
          : ~(lanes_in(Space::shared, 0) | lanes_in(Space::local, 0) | lanes_in(Space::constant, abi::module_bank));
  registers.set_mask(op.destinations[0], inside, lanes);
}

// For cvta and isspacep.
Handler decode_window(const Instruction& instruction, Op& op, Handler handler) {
  const std::optional<Space> space = space_of(instruction);
  const bool names_bank = instruction.sources.size() > 1;
  if (!space || instruction.destinations[0].width > 2) return nullptr;
  if (names_bank && instruction.sources[1].kind != Operand::Kind::constant) return nullptr;
  op.detail = std::bit_cast<uint32_t>(AddressForm{
      .space = *space,
      .variant = static_cast<uint8_t>(names_bank ? instruction.sources[1].index : abi::module_bank),
      .flags = static_cast<uint8_t>(is_narrow(instruction.sources[0]) ? AddressForm::narrow_base : 0),
      .bytes = static_cast<uint8_t>(4 * instruction.destinations[0].width),
  });
  return handler;
}

const Family family{
    "Loads and stores",
    {
        {Opcode::ld, "d <- ADDR",
         "Loads 8 to 128 bits; narrow values are extended to 32. With no space, the address is generic. For `.const` "
         "the offset is a place in a bank.",
         with_access_modifiers({local, const_, nc}),
         [](const Instruction& instruction) {
           if (!instruction.has(const_)) return Pipe::lsu;
           return instruction.destinations[0].is_uniform() ? Pipe::uniform : Pipe::constant;
         },
         select_load},
        {Opcode::st, "<- ADDR, a", "Stores 8 to 128 bits.", with_access_modifiers({local}), on<Pipe::lsu>,
         select_store},
        {Opcode::prefetch, "<- ADDR", "A hint, which changes nothing and never faults.",
         with_access_modifiers({local, const_}), on<Pipe::lsu>,
         [](const Instruction&, Op&) -> Handler { return do_nothing; }},
        {Opcode::fence,
         "",
         "Waits until the warp's earlier accesses can be seen throughout the scope.",
         {sc, acquire, release, cta, gpu, sys},
         on<Pipe::lsu>,
         select_fence},
        {Opcode::cvta,
         "d <- a [bank]",
         "Turns an address in a space into a generic one, or with `.to` the reverse. For `.const`, a constant operand "
         "may name the bank.",
         {to, global, shared, local, const_},
         on<Pipe::alu>,
         [](const Instruction& instruction, Op& op) {
           return decode_window(instruction, op, instruction.has(to) ? convert_address<true> : convert_address<false>);
         }},
        {Opcode::isspacep,
         "p <- a [bank]",
         "Whether a generic address lies in the space.",
         {global, shared, local, const_},
         on<Pipe::lsu>,
         [](const Instruction& instruction, Op& op) { return decode_window(instruction, op, test_space); }},
    }};

}  // namespace
}  // namespace warpsim::isa
