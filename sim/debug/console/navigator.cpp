#include "sim/debug/console/navigator.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace warpsim::debug {
namespace {

using Mode = Goal::Mode;
using Unit = Goal::Unit;

}  // namespace

std::optional<Reply> Navigator::go(const Goal& goal) {
  if (!run_) run_.emplace(target_);
  const bool wants_breakpoints = goal.mode == Mode::forward || goal.unit == Unit::breakpoint;
  std::optional<Reply> reply =
      run_->ask({.goal = goal, .breakpoints = wants_breakpoints ? breakpoints : std::vector<Breakpoint>()});
  position_ = run_->reached().value_or(position_);
  at_start_ = false;
  if (reply) {
    interrupted = reply->kind == Reply::Kind::interrupted;
  } else {
    status_ = run_->status();
    run_.reset();
  }
  return reply;
}

std::optional<Reply> Navigator::go_from_start(Mode mode, Unit unit, const Position& position) {
  const Goal goal{.mode = mode, .unit = unit, .position = position};
  run_.reset();
  std::optional<Reply> reply = go(goal);
  const bool differs = !reply || (position_.moment == goal.position.moment && position_.digest != goal.position.digest);
  if (differs && goal.position.digest != 0) {
    fmt::print(
        "Warning: the run did not repeat itself, so this is not quite its past. Does the program use the time, "
        "random numbers, or files that it changes?\n");
  }
  return reply;
}

void Navigator::arrive(const std::optional<Reply>& reply) {
  if (!reply) return fmt::print("The run has ended, with status {}.\n", status_);
  if (reply->kind == Reply::Kind::faulted) status_ = 1;
  fmt::print("{}", reply->text);
  for (const Breakpoint& hit : reply->breakpoints)
    std::erase_if(breakpoints, [&](const Breakpoint& each) { return each.temporary && each.number == hit.number; });
  for (size_t i = 0; i < displays.size(); ++i) {
    try {
      fmt::print("{}: {}", i + 1, view("print", displays[i]));
    } catch (const std::invalid_argument& error) {
      fmt::print("{}: {}: {}\n", i + 1, displays[i], error.what());
    }
  }
}

bool Navigator::start() {
  trail_ = {};
  const std::optional<Reply> reply = go_from_start(Mode::replay, Unit::none, {.moment = 1});
  start_ = position_;
  if (reply) arrive(reply);
  return at_start_ = reply.has_value();
}

void Navigator::run() {
  trail_ = {};
  status_ = 0;
  if (!at_start_) run_.reset();
  arrive(go({.unit = Unit::breakpoint, .position = position_, .from_here = true}));
}

void Navigator::require_cycles() const {
  if (!position_.timed)
    throw std::invalid_argument("there are no cycles here: the focus must be on a warp of a timed launch");
}

void Navigator::forward(Unit unit, uint64_t count) {
  if (!run_) throw std::invalid_argument("the run has ended. `run` starts it again, and `reverse-continue` goes back");
  trail_ = {};
  Goal goal{.unit = unit, .count = count, .position = position_, .from_here = at_start_ && unit == Unit::breakpoint};
  if (unit == Unit::cycle) {
    require_cycles();
    goal.position.cycle += count;
  }
  arrive(go(goal));
}

// The last place before this at which such a step ended. It searches if the trail has run out, and `last` is that
// search's reply.
std::optional<Position> Navigator::step_back(Unit unit, std::optional<Reply>& last) {
  const bool same = unit == Unit::breakpoint ? trail_.breakpoints == breakpoints : trail_.warp == position_.warp;
  if (trail_.unit != unit || !same || trail_.marks.empty()) {
    last = go_from_start(Mode::search, unit, position_);
    trail_ = {unit, position_.warp, breakpoints, last ? last->marks : std::vector<Position>()};
  }
  if (trail_.marks.empty()) return std::nullopt;
  position_ = trail_.marks.back();
  trail_.marks.pop_back();
  return position_;
}

void Navigator::backward(Unit unit, uint64_t count) {
  if (unit == Unit::cycle) {
    require_cycles();
    trail_ = {};
    Position earlier = position_;
    earlier.cycle -= std::min(count, earlier.cycle);
    return arrive(go_from_start(Mode::replay, unit, earlier));
  }
  std::optional<Reply> search;
  for (; count != 0; --count) {
    if (step_back(unit, search)) continue;
    if (!search || interrupted) return arrive(search);
    if (unit != Unit::breakpoint) {
      fmt::print("The warp did nothing before this.\n");
      return arrive(search);
    }
    fmt::print("No earlier stop: back at the start.\n");
    arrive(go_from_start(Mode::replay, Unit::none, start_));
    return;
  }
  arrive(go_from_start(Mode::replay, unit, position_));
}

Reply Navigator::ask(const Order& order) {
  if (!run_ && position_.moment != 0) {
    const int status = status_;
    fmt::print("Back at the run's last launch.\n");
    go_from_start(Mode::replay, Unit::none, position_);
    status_ = status;
  }
  const std::optional<Reply> reply = run_ ? run_->ask(order) : std::nullopt;
  if (!reply) {
    run_.reset();
    throw std::invalid_argument("the run has ended. `run` starts it again");
  }
  if (reply->kind == Reply::Kind::refusal) throw std::invalid_argument(reply->text);
  position_ = reply->position;
  return *reply;
}

std::string Navigator::view(std::string_view name, std::string_view arguments) {
  return ask({.kind = Order::Kind::view, .view = std::string(name), .text = std::string(arguments)}).text;
}

Breakpoint Navigator::define(const Breakpoint& breakpoint, std::string_view text) {
  const Reply reply = ask({.kind = Order::Kind::define, .breakpoints = {breakpoint}, .text = std::string(text)});
  fmt::print("{}", reply.text);
  return reply.breakpoints.at(0);
}

}  // namespace warpsim::debug
