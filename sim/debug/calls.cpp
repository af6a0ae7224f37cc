#include "sim/debug/calls.h"

namespace warpsim::debug {

bool is_call(const isa::Kernel& kernel, uint32_t pc) {
  const isa::Instruction& instruction = kernel.code[pc];
  if (instruction.opcode != isa::Opcode::call) return false;
  const isa::Operand& target = instruction.sources.front();
  return target.kind != isa::Operand::Kind::label || target.index != pc + 2 ||
         kernel.code[pc + 1].opcode != isa::Opcode::bra || instruction.guard.index == isa::Operand::hardwired;
}

void Calls::note(const Moment& moment) {
  const bool returns = moment.instruction().opcode == isa::Opcode::ret;
  if (!returns && !is_call(moment.thread.kernel(), moment.pc)) return;
  auto& stacks = stacks_[moment.thread.resident];
  isa::for_each_bit(moment.lanes, [&](unsigned lane) {
    if (!returns) stacks[lane].push_back(moment.pc);
    if (returns && !stacks[lane].empty()) stacks[lane].pop_back();
  });
}

void Calls::forget(const exec::Block& block) {
  for (const exec::Warp& warp : block.warps()) stacks_.erase(&warp);
}

std::span<const uint32_t> Calls::of(const exec::Warp& warp, unsigned lane) const {
  const auto found = stacks_.find(&warp);
  return found == stacks_.end() ? std::span<const uint32_t>() : found->second[lane];
}

}  // namespace warpsim::debug
