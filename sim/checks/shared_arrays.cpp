#include "sim/checks/shared_arrays.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "sim/exec/successors.h"

namespace warpsim::checks {
namespace {

bool may_be_skipped(const isa::Kernel& kernel, uint32_t pc, uint32_t on_the_way_to) {
  return std::ranges::any_of(std::span(kernel.code).first(pc), [&](const isa::Instruction& earlier) {
    const uint32_t target = exec::target_of(earlier).value_or(0);
    return target > pc && target <= on_the_way_to;
  });
}

// Whether the address comes from a choice, as in `(low ? a : b)[i]`.
bool may_choose_array(const Code& code, const exec::Execution& execution) {
  std::set<Register> needed;
  for (const size_t part : {0, 1}) {
    code.for_each_register(execution.op.instruction->sources[part], execution.op.sources[part],
                           [&](Register each) { needed.insert(each); });
  }
  for (uint32_t pc = execution.pc; pc-- > 0 && !needed.empty();) {
    const isa::Instruction& instruction = code.kernel().code[pc];
    size_t defined = 0;
    for (const Register destination : code[pc].destinations) defined += needed.erase(destination);
    if (defined == 0 || !code[pc].computes) continue;
    const bool is_conditional = exec::is_guarded(instruction) && instruction.guard != execution.op.instruction->guard;
    if (instruction.opcode == isa::Opcode::selp || is_conditional || may_be_skipped(code.kernel(), pc, execution.pc))
      return true;
    needed.insert(code[pc].sources.begin(), code[pc].sources.end());
  }
  return false;
}

}  // namespace

SharedArrays::SharedArrays(const exec::Launch& launch, const Code& code, Findings& findings)
    : code_(code), findings_(findings) {
  if (!code.knows_shared_layout()) return;
  const std::span<const isa::SharedVariable> variables = launch.loaded().shared_variables();
  for (const isa::SharedVariable& below : variables) {
    const uint32_t end = below.address + below.size;
    const isa::SharedVariable* above = nullptr;
    for (const isa::SharedVariable& other : variables) {
      if (other.address >= end && (above == nullptr || other.address < above->address)) above = &other;
    }
    const uint32_t next =
        above != nullptr ? above->address : launch.shared_end() - launch.request().dynamic_shared_bytes;
    if (end < launch.shared_end()) boundaries_.push_back({end, next - end, &below, above});
  }
}

void SharedArrays::visit(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint,
                         const Boundary& boundary) {
  const uint64_t reach = stride_limit * footprint.bytes;
  const bool may_straddle = footprint.pattern != isa::Footprint::Pattern::uniform && boundary.below->size > reach;
  const bool meets_padding =
      footprint.lowest < boundary.address + boundary.padding && footprint.lowest + footprint.spread >= boundary.address;
  if (!may_straddle && !meets_padding) return;
  auto& visitors = visits_[{execution.pc, boundary.address}];
  isa::for_each_bit(footprint.lanes, [&](unsigned lane) {
    const uint64_t address = footprint.lowest + footprint.offset(lane);
    if (address + reach - boundary.address >= 2 * reach) return;
    const bool is_above = address >= boundary.address;
    const uint32_t thread = execution.warp.index() * isa::warp_size + lane;
    visitors.at(is_above ? 1 : 0)[thread] = true;
    const auto& across = visitors.at(is_above ? 0 : 1);
    const bool straddles = (thread > 0 && across[thread - 1]) || (thread + 1 < across.size() && across[thread + 1]);
    if (address - boundary.address < boundary.padding ||
        (may_straddle && straddles && !may_choose_array(code_, execution)))
      report(execution.warp, lane, pc, boundary);
  });
}

void SharedArrays::report(const exec::Warp& warp, unsigned lane, uint32_t pc, const Boundary& boundary) {
  findings_.add(Kind::out_of_bounds, {&code_.kernel(), pc}, std::nullopt, 1, warp, [&] {
    const std::string next = boundary.above != nullptr ? ", where " + name_of(*boundary.above) + " comes next" : "";
    return Story{.what = fmt::format("this index runs across the end of the shared array {} ({} bytes){}",
                                     name_of(*boundary.below), boundary.below->size, next),
                 .thread = Thread::of(warp, lane),
                 .fix = "Give the array an element for each index that the block uses, or guard the index."};
  });
}

}  // namespace warpsim::checks
