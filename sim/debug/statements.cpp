#include "sim/debug/statements.h"

#include <algorithm>
#include <set>

namespace warpsim::debug {
namespace {

using enum isa::Opcode;
using Code = std::vector<isa::Instruction>;

uint64_t key_of(const isa::Instruction& instruction) {
  return uint64_t{instruction.source.file} << 32U | instruction.source.line;
}

bool ends_stretch(isa::Opcode opcode) {
  return opcode == bra || opcode == brx || opcode == ret || opcode == exit || opcode == bar;
}

bool has_effect(const isa::Instruction& instruction) {
  const isa::Pipe pipe = isa::pipe_of(instruction);
  return pipe == isa::Pipe::lsu || pipe == isa::Pipe::tex || instruction.opcode == call ||
         ends_stretch(instruction.opcode);
}

// Lanes that skip an instruction by its guard have not come to its line, unless that line is the one that decides.
Site site_at(const Code& code, uint32_t pc) {
  const isa::Operand& guard = code[pc].guard;
  if (guard.index == isa::Operand::hardwired || code[pc].opcode == bra || code[pc].opcode == exit)
    return Site::active_lanes;
  const auto is_guard = [&](const isa::Operand& each) { return each.kind == guard.kind && each.index == guard.index; };
  for (uint32_t earlier = pc; earlier-- > 0;) {
    if (std::ranges::any_of(code[earlier].destinations, is_guard))
      return code[earlier].source == code[pc].source ? Site::active_lanes : Site::enabled_lanes;
  }
  return Site::enabled_lanes;
}

}  // namespace

std::vector<Site> line_starts(const isa::Kernel& kernel) {
  const Code& code = kernel.code;
  std::vector<bool> entered(code.size() + 1);
  std::vector<bool> looped(code.size() + 1);
  std::set<uint64_t> with_effect;
  for (uint32_t pc = 0; pc < code.size(); ++pc) {
    if (has_effect(code[pc])) with_effect.insert(key_of(code[pc]));
    if (ends_stretch(code[pc].opcode)) entered[pc + 1] = true;
    for (const isa::Operand& operand : code[pc].sources) {
      if (operand.kind == isa::Operand::Kind::label && code[pc].opcode != bssy)
        (operand.index <= pc ? looped : entered)[operand.index] = true;
    }
  }

  std::vector<Site> sites(code.size());
  std::set<uint64_t> seen;
  for (uint32_t pc = 0; pc < code.size(); ++pc) {
    const uint64_t line = key_of(code[pc]);
    if (looped[pc]) seen.clear();
    // A line that branches within itself is still one pass.
    if (entered[pc] && pc != 0) std::erase_if(seen, [&](uint64_t each) { return each != key_of(code[pc - 1]); });
    const bool could_start = code[pc].source.line != 0 && (has_effect(code[pc]) || !with_effect.contains(line));
    if (could_start && seen.insert(line).second) sites[pc] = site_at(code, pc);
  }
  return sites;
}

}  // namespace warpsim::debug
