// Whether a moment hits a breakpoint or a watchpoint.
#include "sim/debug/breakpoints.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "isa/names.h"
#include "sim/debug/source.h"
#include "sim/report/kernel_name.h"

namespace warpsim::debug {
namespace {

using Kind = Breakpoint::Kind;
using Access = isa::Footprint::Kind;

// "st" and "st.shared" both name "@p0 st.shared.b32 [r0], r1".
bool names_operation(std::string_view typed, const isa::Instruction& instruction) {
  return (isa::mnemonic_of(instruction) + ".").starts_with(std::string(typed) + ".");
}

// The lanes whose access could be to this watchpoint's memory, whatever its address.
isa::LaneMask lanes_in_reach(const Breakpoint& watchpoint, const exec::Warp& warp, const isa::Footprint& footprint) {
  if ((watchpoint.kind == Kind::write && footprint.kind == Access::load) ||
      (watchpoint.kind == Kind::read && footprint.kind == Access::store))
    return 0;
  const WarpId id = id_of(warp);
  if (footprint.space == isa::Space::local) return id == watchpoint.owner ? footprint.lanes & 1U << watchpoint.lane : 0;
  const bool in_block = id.launch == watchpoint.owner.launch && id.block == watchpoint.owner.block;
  return footprint.space != isa::Space::shared || in_block ? footprint.lanes : 0;
}

// A watched allocation may have been freed, and a smaller one put in its place.
std::optional<Number> value_at(const Thread& thread, uint64_t address, const Element& type) try {
  return thread.load(address, type);
} catch (const std::invalid_argument&) {
  return std::nullopt;
}

}  // namespace

std::vector<Site> sites_of(const Breakpoint& breakpoint, const isa::Kernel& kernel) {
  const std::vector<isa::Instruction>& code = kernel.code;
  std::vector<Site> sites = breakpoint.kind == Kind::line ? line_starts(kernel) : std::vector<Site>(code.size());
  if (breakpoint.kind == Kind::line) {
    for (uint32_t pc = 0; pc < code.size(); ++pc) {
      if (code[pc].source.line != breakpoint.place || !names_file(breakpoint.name, file_of(kernel, pc)))
        sites[pc] = Site::none;
    }
  } else if (breakpoint.kind == Kind::operation) {
    for (uint32_t pc = 0; pc < code.size(); ++pc) {
      if (names_operation(breakpoint.name, code[pc])) sites[pc] = Site::enabled_lanes;
    }
  } else if (!breakpoint.watches() && report::names_kernel(breakpoint.name, kernel.signature.name)) {
    const auto found = std::ranges::find(code, breakpoint.place, [](const auto& each) { return each.cost.address; });
    if (found != code.end()) sites[found - code.begin()] = Site::active_lanes;
  }
  return sites;
}

Breakpoints::Breakpoints(const std::vector<Breakpoint>& all) {
  for (const Breakpoint& each : all) {
    if (each.enabled) (each.watches() ? watchpoints_ : breakpoints_).push_back({each});
  }
}

Breakpoints::InKernel& Breakpoints::in_kernel(Armed& armed, const Thread& thread) {
  const auto [entry, is_new] = armed.kernels.try_emplace(thread.request.kernel);
  if (is_new) entry->second.sites = sites_of(armed.breakpoint, thread.kernel());
  return entry->second;
}

// As in gdb, a condition that cannot be worked out stops the run.
std::optional<Hit> Breakpoints::test(Armed& armed, const Thread& thread, isa::LaneMask lanes) {
  const Breakpoint& breakpoint = armed.breakpoint;
  for (; lanes != 0; lanes &= lanes - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(lanes));
    try {
      std::optional<Expression>& condition = in_kernel(armed, thread).condition;
      if (!condition && !breakpoint.condition.empty())
        condition = decayed(parse_expression(breakpoint.condition, thread));
      if (!condition || condition->value(thread.in_lane(lane)) != 0) return Hit{&breakpoint, lane, breakpoint.title()};
      if (!condition->by_lane) break;
    } catch (const std::invalid_argument& error) {
      return Hit{&breakpoint, lane,
                 fmt::format("The condition cannot be worked out: {}\n{}", error.what(), breakpoint.title())};
    }
  }
  return std::nullopt;
}

std::optional<Hit> Breakpoints::before(const Moment& moment) {
  for (Armed& armed : breakpoints_) {
    const Breakpoint& breakpoint = armed.breakpoint;
    const isa::LaneMask lanes = lanes_at(in_kernel(armed, moment.thread).sites[moment.pc], moment);
    if (lanes == 0) continue;
    if (breakpoint.kind == Kind::kernel && breakpoint.condition.empty() && !moment.opens_launch) continue;
    if (std::optional<Hit> hit = test(armed, moment.thread, lanes)) {
      hit->text += fmt::format(", {}\n", breakpoint.description);
      return hit;
    }
  }
  return std::nullopt;
}

void Breakpoints::access(const Thread& thread, const isa::Footprint& footprint) {
  const uint64_t lowest = generic_address(footprint.space, footprint.lowest);
  for (Armed& armed : watchpoints_) {
    const Breakpoint& watched = armed.breakpoint;
    const uint64_t end = watched.place + watched.bytes;
    if (lowest >= end || lowest + footprint.extent() <= watched.place) continue;
    const Element& type = Element::named(watched.name);
    isa::for_each_bit(lanes_in_reach(watched, thread.warp(), footprint), [&](unsigned lane) {
      const uint64_t start = lowest + footprint.offset(lane);
      if (start >= end || start + footprint.bytes <= watched.place) return;
      const uint64_t address =
          watched.place + (std::max(start, watched.place) - watched.place) / type.bytes * type.bytes;
      Touch& touch = touches_.emplace_back(Touch{&armed, lane, footprint.kind, address});
      // A load may have been given the log's scratch copy of its bytes, which reading here would replace.
      if (footprint.kind != Access::load) touch.old_value = value_at(thread.in_lane(lane), address, type);
    });
  }
}

std::optional<Hit> Breakpoints::after(const Moment& moment) {
  std::optional<Hit> hit;
  for (auto touch = touches_.begin(); touch != touches_.end() && !hit; ++touch) {
    hit = test(*touch->watchpoint, moment.thread, 1U << touch->lane);
    if (hit) hit->text += describe(*touch, moment);
  }
  touches_.clear();
  return hit;
}

std::string Breakpoints::describe(const Touch& touch, const Moment& moment) {
  const Breakpoint& watched = touch.watchpoint->breakpoint;
  const Thread thread = moment.thread.in_lane(touch.lane);
  const Element& type = Element::named(watched.name);
  const auto shown = [&](std::optional<Number> value) {
    return value ? type.format(*value) : "not settled until L2 has done its atomics";
  };
  const std::string now = shown(value_at(thread, touch.address, type));
  const std::string element =
      watched.bytes == type.bytes ? "" : fmt::format("element {} ", (touch.address - watched.place) / type.bytes);
  return fmt::format(", {}: {}{} by thread {} of block {}\n  {}\n  {}\n{}\n", watched.description, element,
                     touch.kind == Access::load ? "read" : "written", exec::text_of(thread.position()),
                     exec::text_of(thread.warp().block().position()), line_text(thread.kernel(), moment.pc),
                     instruction_text(thread.kernel(), moment.pc),
                     touch.kind == Access::load
                         ? "Value = " + now
                         : fmt::format("Old value = {}\nNew value = {}", shown(touch.old_value), now));
}

}  // namespace warpsim::debug
