#include "sim/checks/choices.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "sim/exec/successors.h"

namespace warpsim::checks {
namespace {

using isa::Instruction;
using isa::Opcode;

// A register, as an instruction finds it.
using Use = std::pair<uint32_t, Register>;

bool has(const std::vector<Register>& registers, Register which) { return std::ranges::count(registers, which) != 0; }

class Writers {
 public:
  explicit Writers(const Code& code) : code_(code), predecessors_(code.kernel().code.size()) {
    for (uint32_t pc = 0; pc < predecessors_.size(); ++pc) {
      const Instruction& instruction = code.kernel().code[pc];
      if (const std::optional<uint32_t> target = exec::target_of(instruction); target && *target < predecessors_.size())
        predecessors_[*target].push_back(pc);
      if (exec::falls_through(instruction) && pc + 1 < predecessors_.size()) predecessors_[pc + 1].push_back(pc);
    }
  }

  // The instructions that may have been the last to write it. A call is taken to write everything.
  [[nodiscard]] std::vector<uint32_t> of(Use use) const {
    std::vector<uint32_t> writers;
    std::vector<bool> seen(predecessors_.size());
    for (std::vector<uint32_t> pending = predecessors_[use.first]; !pending.empty();) {
      const uint32_t pc = pending.back();
      pending.pop_back();
      if (seen[pc]) continue;
      seen[pc] = true;
      if (has(code_[pc].destinations, use.second) || code_[pc].role == Site::Role::call) {
        writers.push_back(pc);
      } else {
        pending.insert(pending.end(), predecessors_[pc].begin(), predecessors_[pc].end());
      }
    }
    return writers;
  }

 private:
  const Code& code_;
  std::vector<std::vector<uint32_t>> predecessors_;
};

// As the end of a loop does to its counter.
bool steps(const Code& code, uint32_t writer, Use use) {
  const Opcode opcode = code.kernel().code[writer].opcode;
  const bool adds = opcode == Opcode::add || opcode == Opcode::add3 || opcode == Opcode::mad || opcode == Opcode::lea;
  return adds && writer >= use.first && has(code[writer].sources, use.second);
}

// Parameters and global memory give indices. A pointer to shared memory would be kept elsewhere.
bool loads_index(const Instruction& instruction) {
  return instruction.opcode == Opcode::ld &&
         instruction.modifiers.has_any({isa::Modifier::const_, isa::Modifier::global});
}

}  // namespace

bool may_choose_array(const Code& code, uint32_t pc) {
  const Writers all_writers(code);
  const isa::Operand& guard = code.kernel().code[pc].guard;
  std::set<Use> seen;
  std::vector<Use> pending;
  for (const Register each : code.address_registers(pc)) pending.emplace_back(pc, each);
  while (!pending.empty()) {
    const Use use = pending.back();
    pending.pop_back();
    if (!seen.insert(use).second) continue;
    const std::vector<uint32_t> writers = all_writers.of(use);
    if (std::ranges::count_if(writers, [&](uint32_t writer) { return !steps(code, writer, use); }) != 1) return true;
    for (const uint32_t writer : writers) {
      const Instruction& instruction = code.kernel().code[writer];
      if (exec::is_guarded(instruction) && instruction.guard != guard) return true;
      if (loads_index(instruction)) continue;
      if (!code[writer].computes || instruction.opcode == Opcode::selp) return true;
      for (const Register source : code[writer].sources) pending.emplace_back(writer, source);
    }
  }
  return false;
}

}  // namespace warpsim::checks
