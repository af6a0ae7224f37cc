#include "sim/exec/flow.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "sim/exec/fault.h"
#include "sim/exec/successors.h"

namespace warpsim::exec {

using isa::Instruction;
using isa::Opcode;

namespace {

// The last jump over the instruction at `pc`, or what sets its guard.
std::optional<uint32_t> last_choice_before(const std::vector<Instruction>& code, uint32_t pc) {
  const isa::Operand& guard = code[pc].guard;
  const auto is_guard = [&](const isa::Operand& each) { return each.kind == guard.kind && each.index == guard.index; };
  for (uint32_t earlier = pc; earlier-- > 0;) {
    const Instruction& instruction = code[earlier];
    if (is_guarded(code[pc]) ? std::ranges::any_of(instruction.destinations, is_guard)
                             : instruction.opcode == Opcode::bra && target_of(instruction) > pc) {
      return earlier;
    }
  }
  return std::nullopt;
}

// Compilers merge the store of `if (idle) { out[i] = 0; return; }` with the kernel's last. The code is then that of a
// sync within an `if`, and only the source tells the two apart. With no source, the kernel is taken to be correct.
bool may_follow_return(const isa::Kernel& kernel, uint32_t sync) {
  constexpr uint32_t most_lines = 10;  // From an `if` to its `return`.
  const std::optional<uint32_t> choice = last_choice_before(kernel.code, sync);
  if (!choice) return false;
  const auto [file, first] = kernel.code[*choice].source;
  if (quoted_line(kernel, kernel.code[*choice]).empty()) return true;
  const isa::SourceLine& own = kernel.code[sync].source;
  const uint32_t last = own.file == file && own.line >= first ? std::min(own.line, first + most_lines) : first;
  for (uint32_t line = first; line <= last; ++line) {
    const std::string text = quoted_line(kernel.files[file], line);
    if (text.find("return;") < text.find("//")) return true;
  }
  return false;
}

}  // namespace

bool Flow::leads(uint32_t from, uint32_t to) {
  const auto [answer, added] = leads_.try_emplace({from, to});
  if (added) answer->second = search(from, to);
  return answer->second;
}

bool Flow::went_round(uint32_t sync, uint32_t exit) {
  const auto [answer, added] = went_round_.try_emplace({sync, exit});
  if (added)
    answer->second = follows_work(exit) && leads(sync, exit) && !leads(exit, sync) && !may_follow_return(kernel_, sync);
  return answer->second;
}

bool Flow::search(uint32_t from, uint32_t to) const {
  std::vector<bool> seen(kernel_.code.size());
  std::vector<uint32_t> pending{from};
  const auto visit = [&](uint32_t pc) {
    if (pc >= seen.size() || seen[pc]) return;
    seen[pc] = true;
    pending.push_back(pc);
  };
  while (!pending.empty() && !seen[to]) {
    const uint32_t pc = pending.back();
    pending.pop_back();
    if (const std::optional<uint32_t> target = target_of(kernel_.code[pc])) visit(*target);
    if (falls_through(kernel_.code[pc])) visit(pc + 1);
  }
  return seen[to];
}

// An early return may jump to the kernel's last exit too, but it neither chooses again there nor stores on the way.
bool Flow::follows_work(uint32_t exit) const {
  const std::vector<Instruction>& code = kernel_.code;
  if (is_guarded(code[exit])) return true;
  uint32_t last_join = 0;
  for (const Instruction& instruction : code) {
    const uint32_t target = target_of(instruction).value_or(0);
    if (target <= exit) last_join = std::max(last_join, target);
  }
  for (uint32_t pc = exit; pc-- > last_join && falls_through(code[pc]);) {
    const bool writes = code[pc].opcode == Opcode::st || code[pc].opcode == Opcode::atom;
    if (writes && !is_guarded(code[pc]) && !code[pc].has(isa::Modifier::local)) return true;
  }
  return false;
}

}  // namespace warpsim::exec
