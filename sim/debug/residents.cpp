#include "sim/debug/residents.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/debug/source.h"
#include "sim/debug/thread.h"
#include "sim/sm/sub_core.h"

namespace warpsim::debug {
namespace {

using sm::Cycle;
using sm::Stall;
using Phase = sm::ResidentWarp::Phase;

std::pair<uint64_t, uint64_t> key_of(const exec::Block& block) {
  const WarpId id = id_of(block.warps().front());
  return {id.launch, id.block};
}

uint32_t sm_of(const sm::ResidentWarp& warp) { return warp.state->core().sm(); }

template <class T>
T& grown_to(std::vector<T>& items, size_t index) {
  if (index >= items.size()) items.resize(index + 1);
  return items[index];
}

}  // namespace

void Residents::add(const exec::Block& block) {
  blocks_[key_of(block)] = {&block};
  calls.forget(block);
}

void Residents::remove(const exec::Block& block) { blocks_.erase(key_of(block)); }

void Residents::remove(const exec::Launch& launch) {
  blocks_.erase(blocks_.lower_bound({launch.grid_id() - 1, 0}), blocks_.lower_bound({launch.grid_id(), 0}));
}

const exec::Warp* Residents::find(WarpId id) const {
  const auto found = blocks_.find({id.launch, id.block});
  return found == blocks_.end() || id.warp >= found->second.state->warps().size()
             ? nullptr
             : &found->second.state->warps()[id.warp];
}

Residents::History& Residents::history_of(const sm::ResidentWarp& warp) { return sms_[sm_of(warp)].warps[warp.slot]; }

void Residents::block_started(const sm::ResidentBlock& block) {
  blocks_[key_of(*block.state)].timed = &block;
  for (const sm::ResidentWarp* warp : block.warps) {
    Processor& processor = grown_to(sms_, sm_of(*warp));
    grown_to(processor.issues, warp->sub_core_number);
    History& history = grown_to(processor.warps, warp->slot);
    history.spans.clear();
    history.writers.assign(block.launch->code->tokens(), nullptr);
  }
}

void Residents::waits(const sm::ResidentWarp& warp, Stall reason, Cycle /*from*/, Cycle until) {
  history_of(warp).spans.push_back({reason, until});
}

void Residents::issuing(const sm::Sm& /*sm*/, const sm::ResidentWarp& warp, Cycle cycle) {
  history_of(warp).spans.push_back({Stall::selected, cycle + 1});
  sms_[sm_of(warp)].issues[warp.sub_core_number] = cycle + 1;
}

void Residents::issued(const sm::Issue& issue) {
  if (issue.op.kind == sm::TimedOp::Kind::filler) return note_issue(*issue.warp.state, issue.op.pc, "  (a part of it)");
  History& history = history_of(issue.warp);
  history.spans.assign(1, {Stall::selected, issue.cycle + 1});
  issue.op.results.for_each([&](sm::Token token) { history.writers[token] = &issue.op; });
  history.writers[issue.op.sources] = &issue.op;
}

void Residents::note_issue(const exec::Warp& warp, uint32_t pc, std::string_view remark) {
  constexpr size_t most_followed = 16;
  if (followed_sm_ != warp.core().sm()) return;
  const isa::Kernel& kernel = warp.block().launch().kernel();
  if (kernel.code[pc].cost.issues == 0 || ++followed_count_ > most_followed) return;
  followed_.push_back({id_of(warp), std::ranges::max(sms_[warp.core().sm()].issues) - 1,
                       fmt::format("{}  {}{}", place_of(kernel, pc), instruction_text(kernel, pc), remark)});
}

void Residents::follow(std::optional<uint32_t> sm) {
  followed_sm_ = sm;
  followed_.clear();
  followed_count_ = 0;
}

Cycle Residents::cycle_of(uint32_t sm) const {
  Cycle cycle = window_end_;
  for (const sm::ResidentWarp* warp : warps_on(sm))
    cycle = std::max({cycle, warp->start, sms_[sm].issues[warp->sub_core_number]});
  return cycle;
}

Cycle Residents::settled_cycle(uint32_t sm) const {
  Cycle cycle = cycle_of(sm);
  for (const sm::ResidentWarp* warp : warps_on(sm)) {
    if (warp->phase == Phase::at_barrier || warp->phase == Phase::stuck) cycle = std::max(cycle, warp->charged);
  }
  return cycle;
}

std::vector<const sm::ResidentWarp*> Residents::warps_on(uint32_t sm) const {
  std::vector<const sm::ResidentWarp*> warps;
  for (const auto& [key, block] : blocks_) {
    if (block.timed != nullptr && sm_of(*block.timed->warps.front()) == sm)
      warps.insert(warps.end(), block.timed->warps.begin(), block.timed->warps.end());
  }
  return warps;
}

// The writer of the token that will be ready last.
const sm::TimedOp* Residents::awaited_by(const sm::ResidentWarp& warp, const History& history) {
  const sm::TimedOp* writer = nullptr;
  Cycle latest = 0;
  warp.op->waits.for_each([&](sm::Token token) {
    if (token == sm::always_ready || warp.tokens[token].cycle() <= latest) return;
    latest = warp.tokens[token].cycle();
    writer = history.writers[token];
  });
  return writer;
}

// The timing model names a wait only once it knows its end. This is what it will most likely call one that is open.
std::optional<Stall> Residents::open_wait(const sm::ResidentWarp& warp, const sm::TimedOp* awaited, Cycle cycle) const {
  switch (warp.phase) {
    case Phase::scheduled:
      if (const std::optional<Stall> obstacle = warp.sub_core->obstacle(warp, cycle)) return obstacle;
      if (sms_[sm_of(warp)].issues[warp.sub_core_number] > cycle) return Stall::not_selected;
      return std::nullopt;
    case Phase::dependent:
      return awaited != nullptr && awaited->unit == sm::Unit::short_queue ? Stall::short_scoreboard
                                                                          : Stall::long_scoreboard;
    case Phase::fetching:
      return warp.reason;
    case Phase::held:
      return Stall::membar;
    case Phase::draining:
      return Stall::drain;
    default:
      return Stall::barrier;
  }
}

std::optional<Residents::Activity> Residents::activity(const sm::ResidentWarp& warp, Cycle cycle) const {
  const History& history = sms_[sm_of(warp)].warps[warp.slot];
  const auto span = std::ranges::upper_bound(history.spans, cycle, {}, &Span::until);
  const bool is_open = span == history.spans.end();
  if (cycle < warp.start || (is_open && warp.phase == Phase::vacant)) return std::nullopt;
  const sm::TimedOp* const awaited = awaited_by(warp, history);
  Activity activity = is_open ? Activity{open_wait(warp, awaited, cycle)} : Activity{span->reason, span->until};
  const bool for_result = activity.stall == Stall::long_scoreboard || activity.stall == Stall::short_scoreboard;
  if (for_result && awaited != nullptr) activity.awaited = awaited->pc;
  return activity;
}

}  // namespace warpsim::debug
