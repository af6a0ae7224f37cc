#include "sim/checks/shared_arrays.h"

#include <fmt/core.h>

#include <span>

#include "sim/checks/choices.h"

namespace warpsim::checks {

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
    if (address - boundary.address < boundary.padding || (may_straddle && straddles && has_one_array(execution.pc)))
      report(execution.warp, lane, pc, boundary);
  });
}

bool SharedArrays::has_one_array(uint32_t pc) {
  const auto [answer, is_new] = one_array_.try_emplace(pc);
  if (is_new) answer->second = !may_choose_array(code_, pc);
  return answer->second;
}

void SharedArrays::report(const exec::Warp& warp, unsigned lane, uint32_t pc, const Boundary& boundary) {
  findings_.add(Kind::out_of_bounds, {&code_.kernel(), pc}, std::nullopt, 1, &warp, [&] {
    const std::string next = boundary.above != nullptr ? ", where " + name_of(*boundary.above) + " comes next" : "";
    return Story{.what = fmt::format("this index runs across the end of the shared array {} ({} bytes){}",
                                     name_of(*boundary.below), boundary.below->size, next),
                 .thread = Thread::of(warp, lane),
                 .fix = "Give the array an element for each index that the block uses, or guard the index."};
  });
}

}  // namespace warpsim::checks
