// Decoding: gives every operand a row or a mask, and every instruction a handler.
#include "isa/decoded.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <stdexcept>
#include <tuple>

#include "isa/abi.h"
#include "isa/check.h"
#include "isa/definition.h"
#include "isa/names.h"
#include "isa/types.h"

namespace warpsim::isa {
namespace {

using Kind = Operand::Kind;

uint8_t flags_of(const Operand& source) {
  return (source.negate ? Slot::negate : 0) | (source.absolute ? Slot::absolute : 0) |
         (source.invert ? Slot::invert : 0) | (source.half == Operand::Half::low ? Slot::low_half : 0) |
         (source.half == Operand::Half::high ? Slot::high_half : 0);
}

// What stands in for an operand that was left out.
Operand operand_at(const std::vector<Operand>& operands, const OperandList& list, size_t position) {
  if (position < operands.size()) return operands[position];
  return list.roles[position] == OperandList::Role::value ? Operand::zero() : Operand::always();
}

// A warp's rows are its ordinary registers, then the uniform ones in use, then a sink for writes to the zero register.
class Decoder {
 public:
  explicit Decoder(const Kernel& kernel) {
    result_.pool.resize(max_operand_words);  // The zeros.
    for (const Instruction& instruction : kernel.code) {
      for (const Operand& operand : instruction.destinations) note_register(operand);
      for (const Operand& operand : instruction.sources) note_register(operand);
    }
    for (auto& [index, row] : uniform_rows_) row = result_.warp_rows++;
    sink_ = result_.warp_rows;
    result_.ops.reserve(kernel.code.size());
  }

  void add(const Instruction& instruction) {
    Op op{.instruction = &instruction, .guard = source_slot(instruction.guard)};
    const OperandList& destinations = destinations_of(instruction.opcode);
    for (size_t i = 0; i < destinations.roles.size(); ++i) {
      op.destinations.at(i) = destination_slot(operand_at(instruction.destinations, destinations, i), instruction);
    }
    const OperandList& sources = sources_of(instruction.opcode);
    for (size_t i = 0; i < sources.roles.size(); ++i) {
      Operand source = operand_at(instruction.sources, sources, i);
      if (source.kind == Kind::label || source.kind == Kind::special) op.detail = source.index;
      // As an address's offset, a constant only names a place in its bank.
      const bool is_offset = i == 2 && sources.roles.front() == OperandList::Role::address;
      if (is_offset && source.kind == Kind::constant) source = Operand::immediate(source.value);
      op.sources.at(i) = source_slot(source);
    }
    op.run = definition_of(instruction.opcode).select(instruction, op);
    if (op.run == nullptr) throw std::invalid_argument("there is no form with these modifiers, types and operands");
    result_.ops.push_back(op);
  }

  DecodedKernel take() { return std::move(result_); }

 private:
  void note_register(const Operand& operand) {
    if (!operand.is_register() || operand.index == Operand::hardwired) return;
    if (operand.kind == Kind::reg) {
      result_.warp_rows = std::max(result_.warp_rows, operand.index + operand.width);
    } else {
      for (uint32_t word = 0; word < operand.width; ++word) uniform_rows_[operand.index + word];
    }
  }

  // The row or mask of a register, predicate or barrier that is not hardwired.
  [[nodiscard]] uint16_t place_of(const Operand& operand) const {
    if (operand.kind == Kind::uniform_reg) return uniform_rows_.at(operand.index);
    if (operand.kind == Kind::pred) return Registers::first_predicate + operand.index;
    if (operand.kind == Kind::uniform_pred) return Registers::first_uniform_predicate + operand.index;
    return operand.kind == Kind::barrier ? Registers::first_barrier + operand.index : operand.index;
  }

  Slot destination_slot(const Operand& operand, const Instruction& instruction) {
    Slot slot{.flags = static_cast<uint8_t>(operand.is_uniform() ? Slot::uniform : 0)};
    if (operand.index != Operand::hardwired) {
      slot.index = place_of(operand);
    } else if (operand.is_predicate()) {
      slot.index = Registers::sink_mask;
    } else {
      // `rz` fits any width, so the sink is as wide as anything that the instruction could write.
      const bool is_range = instruction.opcode == Opcode::mma || instruction.opcode == Opcode::ldmatrix ||
                            instruction.modifiers.has_any({Modifier::v2, Modifier::v4, Modifier::v8});
      const unsigned words =
          std::max<unsigned>({operand.width, words_of(instruction.type()), is_range ? max_operand_words : 2});
      slot.index = sink_;
      result_.warp_rows = std::max(result_.warp_rows, sink_ + words);
    }
    return slot;
  }

  Slot source_slot(const Operand& operand) {
    const uint8_t flags = flags_of(operand);
    if (operand.kind == Kind::immediate) return {immediate_row(operand.value), Slot::pool_rows, flags};
    if (operand.kind == Kind::constant) return {constant_row(operand), Slot::pool_rows, flags};
    if (operand.index != Operand::hardwired) return {place_of(operand), Slot::warp_rows, flags};
    return operand.is_predicate() ? Slot{Registers::true_mask, Slot::warp_rows, flags}
                                  : Slot{0, Slot::pool_rows, flags};
  }

  uint16_t grow_pool(size_t rows) {
    const size_t first = result_.pool.size();
    if (first > std::numeric_limits<uint16_t>::max()) throw std::invalid_argument("the kernel has too many constants");
    result_.pool.resize(first + rows);
    return first;
  }

  // Two rows, so that it can be read at either width.
  uint16_t immediate_row(uint64_t value) {
    const auto [entry, added] = immediate_rows_.try_emplace(value);
    if (added) {
      entry->second = grow_pool(2);
      result_.pool[entry->second].lane.fill(static_cast<uint32_t>(value));
      result_.pool[entry->second + 1].lane.fill(static_cast<uint32_t>(value >> 32));
    }
    return entry->second;
  }

  uint16_t constant_row(const Operand& constant) {
    constexpr std::array banks{abi::launch_bank, abi::kernel_bank, abi::module_bank, abi::relocation_bank};
    if (std::ranges::count(banks, constant.index) == 0) {
      throw std::invalid_argument(fmt::format("there is no constant bank {}", constant.index));
    }
    if (constant.value > abi::bank_bytes - sizeof(uint32_t) * constant.width) {
      throw std::invalid_argument("a constant is past the end of its bank");
    }
    const auto [entry, added] = constant_rows_.try_emplace({constant.index, constant.value, constant.width});
    if (added) {
      entry->second = grow_pool(constant.width);
      for (uint32_t word = 0; word < constant.width; ++word) {
        const auto offset = static_cast<uint32_t>(constant.value + word * sizeof(uint32_t));
        result_.constants.push_back({entry->second + word, constant.index, offset});
      }
    }
    return entry->second;
  }

  DecodedKernel result_;
  uint32_t sink_ = 0;
  std::map<uint32_t, uint16_t> uniform_rows_;
  std::map<uint64_t, uint16_t> immediate_rows_{{0, 0}};
  std::map<std::tuple<uint32_t, uint64_t, uint8_t>, uint16_t> constant_rows_;
};

std::string place_of(const Kernel& kernel, const Instruction& instruction) {
  if (instruction.source.line == 0 || instruction.source.file >= kernel.files.size()) {
    return fmt::format("{}, instruction {}", kernel.signature.name, &instruction - kernel.code.data());
  }
  return fmt::format("{}:{}", kernel.files[instruction.source.file], instruction.source.line);
}

}  // namespace

DecodedKernel decode(const Kernel& kernel) {
  Decoder decoder(kernel);
  for (const Instruction& instruction : kernel.code) {
    try {
      check(instruction, kernel.code.size());
      decoder.add(instruction);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(
          fmt::format("{}: {}: {}", place_of(kernel, instruction), mnemonic_of(instruction), error.what()));
    }
  }
  return decoder.take();
}

}  // namespace warpsim::isa
