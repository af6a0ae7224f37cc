// Pipe balancing and reuse flags.
#include "isa/passes/tune.h"

#include <algorithm>
#include <array>

#include "isa/types.h"

namespace warpsim::isa::passes {
namespace {

bool is_register_operation(const Instruction& instruction) {
  return instruction.opcode < Opcode::p2r || instruction.opcode == Opcode::mma;
}

// As a multiply-add by 1 or by a power of two.
bool suits_multiplier(const Instruction& instruction) {
  if (!is_integer(instruction.type()) || bits_of(instruction.type()) > 32 || instruction.destinations.size() != 1 ||
      instruction.destinations[0].kind != Operand::Kind::reg || instruction.has(Modifier::hi)) {
    return false;
  }
  const std::vector<Operand>& sources = instruction.sources;
  switch (instruction.opcode) {
    case Opcode::mov:
      return !sources[0].invert && sources[0].kind != Operand::Kind::barrier;
    case Opcode::shl:
      return sources[1].kind == Operand::Kind::immediate;
    case Opcode::add3:
      return sources[2].index == Operand::hardwired && sources.size() == 4;
    default:
      return instruction.opcode == Opcode::add || instruction.opcode == Opcode::lea;
  }
}

// Positive for work that keeps the ALU busy, and negative for work that keeps the multiplier busy.
float share_of_alu(const Instruction& instruction) {
  if (!is_register_operation(instruction) || instruction.destinations[0].is_uniform()) return 0;
  const Pipe pipe = pipe_of(instruction);
  return pipe == Pipe::alu ? 1 : pipe == Pipe::imad ? -1 : pipe == Pipe::fma ? -0.5F : 0;
}

bool overwrites(const Instruction& instruction, const Operand& operand) {
  return std::ranges::any_of(instruction.destinations, [&](const Operand& result) {
    return result.kind == Operand::Kind::reg && result.index != Operand::hardwired &&
           result.index < operand.index + operand.width && operand.index < result.index + result.width;
  });
}

}  // namespace

void balance_pipes(std::vector<Instruction>& code) {
  constexpr size_t reach = 8;
  std::vector<float> shares(code.size());
  for (size_t at = 0; at < code.size(); ++at) shares[at] = suits_multiplier(code[at]) ? 0 : share_of_alu(code[at]);
  for (size_t at = 0; at < code.size(); ++at) {
    if (!suits_multiplier(code[at])) continue;
    float excess = 0;
    for (size_t near = at - std::min(at, reach); near < std::min(at + reach, code.size()); ++near)
      excess += shares[near];
    shares[at] = excess > 0 ? -1 : 1;
    if (excess > 0) code[at].cost.pipe = Pipe::imad;
  }
}

void mark_reuse(std::vector<Instruction>& code) {
  constexpr size_t positions = 3;
  constexpr size_t banks = 2;
  std::array<Operand*, positions * banks> latest{};  // The last read of each bank in each position.
  for (Instruction& instruction : code) {
    if (!is_register_operation(instruction) || instruction.cost.issues != 1) {
      latest = {};
      continue;
    }
    for (size_t position = 0; position < std::min(instruction.sources.size(), positions); ++position) {
      Operand& source = instruction.sources[position];
      if (source.kind != Operand::Kind::reg || source.index == Operand::hardwired) continue;
      Operand*& earlier = latest[position * banks + source.index % banks];
      if (earlier != nullptr && earlier->index == source.index && earlier->width == source.width) earlier->reuse = true;
      earlier = &source;
    }
    for (Operand*& read : latest) {
      if (read != nullptr && overwrites(instruction, *read)) read = nullptr;
    }
  }
}

}  // namespace warpsim::isa::passes
