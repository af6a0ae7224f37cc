#include "sim/debug/journey.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace warpsim::debug {
namespace {

using Kind = Moment::Kind;
using Unit = Goal::Unit;

constexpr size_t most_marks = 10000;

}  // namespace

bool Stepper::ends_before(const Moment& moment) {
  const bool first = sites_.empty();
  if (first) {
    sites_ = line_starts(moment.thread.kernel());
    // Code with no lines at all is stepped by instructions.
    if (std::ranges::count(sites_, Site::none) == std::ssize(sites_)) unit_ = Unit::instruction;
  }
  if (unit_ == Unit::instruction) return true;
  if (frames_.size() > 1 && frames_.back().return_pc == moment.pc) frames_.pop_back();

  const isa::Instruction& instruction = moment.instruction();
  const bool over_calls = unit_ == Unit::line_over_calls;
  const bool inlined = over_calls && instruction.source.file != moment.thread.kernel().code.front().source.file;
  Frame& frame = frames_.back();
  isa::SourceLine& last = inlined ? frame.inlined_line : frame.line;
  const bool starts = first || lanes_at(sites_[moment.pc], moment) != 0;
  const bool ends = first || (starts && instruction.source != last);
  if (starts) {
    last = instruction.source;
    frame.in_inlined = inlined;
  }
  depth_ = 2 * (frames_.size() - 1) + (frame.in_inlined ? 1 : 0);
  if (over_calls && is_call(moment.thread.kernel(), moment.pc) && moment.lanes != 0) frames_.push_back({moment.pc + 1});
  return ends;
}

Journey::Journey(const Order& order, const Residents& residents)
    : goal_(order.goal),
      residents_(residents),
      breakpoints_(order.breakpoints),
      stepper_(goal_.unit),
      left_(goal_.count) {}

bool Journey::steps() const {
  return goal_.unit == Unit::instruction || goal_.unit == Unit::line || goal_.unit == Unit::line_over_calls;
}

bool Journey::in_focus(const Moment& moment) const {
  return moment.thread.resident != nullptr && id_of(*moment.thread.resident) == goal_.position.warp;
}

bool Journey::has_returned(const Moment& moment) const {
  const uint32_t lane = goal_.position.lane;
  return calls_ != 0 && moment.kind == Kind::before && in_focus(moment) &&
         (moment.thread.warp().active >> lane & 1U) != 0 &&
         residents_.calls.of(moment.thread.warp(), lane).size() < calls_;
}

Reply Journey::stop_at(const Moment& moment, std::string text) const {
  Reply reply{.kind = moment.message.empty() ? Reply::Kind::stopped : Reply::Kind::faulted, .text = std::move(text)};
  if (!moment.message.empty()) reply.text += fmt::format("{}\n", moment.message);
  Position& position = reply.position;
  position = {.moment = moment.number,
              .digest = moment.digest,
              .warp = moment.last_warp,
              .lane = moment.thread.lane,
              .cycle = moment.thread.cycle};
  if (const exec::Warp* const warp = moment.thread.resident) {
    position.warp = id_of(*warp);
    position.timed = warp->core().timed();
    position.sm = warp->core().sm();
    const unsigned lane = in_focus(moment) ? goal_.position.lane : 0;
    if (moment.kind != Kind::fault)
      position.lane = warp->active == 0 || (warp->active >> lane & 1U) != 0 ? lane : std::countr_zero(warp->active);
  }
  return reply;
}

std::optional<Reply> Journey::set_out(const Moment& moment) {
  const exec::Warp* const warp = residents_.find(goal_.position.warp);
  adrift_ = warp == nullptr || warp->status == exec::Warp::Status::exited;
  if (goal_.unit == Unit::function && !adrift_) calls_ = residents_.calls.of(*warp, goal_.position.lane).size();
  if (moment.kind != Kind::before) return std::nullopt;
  if (goal_.from_here) return forward(moment);
  return steps() && in_focus(moment) ? at_step(moment) : at_cycle(moment);
}

std::optional<Reply> Journey::pass(const Moment& moment) {
  if (goal_.mode == Goal::Mode::forward) return forward(moment);
  return goal_.mode == Goal::Mode::search ? search(moment) : replay(moment);
}

// An SM's state is the same from one instruction to the next, so its next instruction stands for the idle cycles too.
std::optional<Reply> Journey::at_cycle(const Moment& moment) const {
  const Position& wanted = goal_.position;
  if (goal_.unit != Unit::cycle || moment.kind != Kind::before || moment.thread.cycle < wanted.cycle)
    return std::nullopt;
  const exec::Core& core = moment.thread.warp().core();
  if (!core.timed() || core.sm() != wanted.sm) return std::nullopt;
  Reply reply = stop_at(moment);
  reply.position.cycle = wanted.cycle;
  if (const exec::Warp* const warp = residents_.find(wanted.warp); warp != nullptr && &warp->core() == &core) {
    reply.position.warp = wanted.warp;
    reply.position.lane = wanted.lane;
  }
  return reply;
}

// Thousands of warps pass each breakpoint, so only `continue` stops for those that are not in focus.
std::optional<Reply> Journey::at_breakpoint(const Moment& moment) {
  std::optional<Hit> hit;
  if (moment.kind == Kind::after) hit = breakpoints_.after(moment);
  if (moment.kind == Kind::before && (goal_.unit == Unit::breakpoint || (steps() && step_depth_ && in_focus(moment))))
    hit = breakpoints_.before(moment);
  if (!hit) return moment.message.empty() ? std::nullopt : std::optional(stop_at(moment));
  Reply reply = stop_at(moment, hit->text);
  reply.position.lane = hit->lane;
  reply.breakpoints = {*hit->breakpoint};
  // Any warp may issue first, but a launch is best met at its first thread.
  if (hit->breakpoint->kind == Breakpoint::Kind::kernel && hit->breakpoint->condition.empty())
    reply.position.warp.warp = 0;
  return reply;
}

std::optional<Reply> Journey::at_step(const Moment& moment) {
  if (moment.kind == Kind::before && adrift_) return stop_at(moment);
  if (!in_focus(moment)) return std::nullopt;
  if (moment.kind == Kind::after && moment.thread.warp().status == exec::Warp::Status::exited) return stop_at(moment);
  if (moment.kind != Kind::before) return std::nullopt;
  const bool ends = stepper_.ends_before(moment) && stepper_.depth() <= step_depth_.value_or(SIZE_MAX);
  if (!ends) return std::nullopt;
  const bool under_way = std::exchange(step_depth_, stepper_.depth()).has_value();
  return under_way && --left_ == 0 ? std::optional(stop_at(moment)) : std::nullopt;
}

std::optional<Reply> Journey::forward(const Moment& moment) {
  if (std::optional<Reply> reply = at_breakpoint(moment)) {
    if (goal_.unit != Unit::breakpoint || moment.kind == Kind::fault || --left_ == 0) return reply;
  }
  const bool own_launch = adrift_ || moment.thread.launch == goal_.position.warp.launch;
  if (moment.kind == Kind::launch_end && goal_.unit != Unit::breakpoint && own_launch) return stop_at(moment);
  if (has_returned(moment)) return stop_at(moment);
  return steps() ? at_step(moment) : at_cycle(moment);
}

// A mark within a call is dropped once the warp has left that call.
std::optional<Reply> Journey::search(const Moment& moment) {
  const bool arrived = moment.number == goal_.position.moment;
  std::optional<Reply> mark = goal_.unit == Unit::breakpoint ? at_breakpoint(moment) : std::nullopt;
  if (steps() && moment.kind == Kind::before && in_focus(moment)) {
    if (stepper_.ends_before(moment)) mark = stop_at(moment);
    while (!marks_.empty() && marks_.back().depth > stepper_.depth()) marks_.pop_back();
  }
  if (mark && !arrived) marks_.push_back({mark->position, stepper_.depth()});
  if (marks_.size() > most_marks) marks_.pop_front();
  if (!arrived) return std::nullopt;
  Reply reply = arrival(moment, stop_at(moment));
  for (const Mark& each : marks_) reply.marks.push_back(each.position);
  return reply;
}

std::optional<Reply> Journey::replay(const Moment& moment) {
  if (std::optional<Reply> reply = at_cycle(moment)) return reply;
  if (moment.number != goal_.position.moment) {
    breakpoints_.forget_accesses();
    return std::nullopt;
  }
  const std::optional<Reply> hit = goal_.unit == Unit::breakpoint ? at_breakpoint(moment) : std::nullopt;
  return arrival(moment, hit ? *hit : stop_at(moment));
}

// Gives back the focus that the goal's position had, if it is a known one.
Reply Journey::arrival(const Moment& moment, Reply reply) const {
  if (moment.number == 1) reply.position.warp.warp = 0;
  if (goal_.position.digest == moment.digest) reply.position = goal_.position;
  return reply;
}

}  // namespace warpsim::debug
