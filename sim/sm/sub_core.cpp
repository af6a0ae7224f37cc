#include "sim/sm/sub_core.h"

#include "sim/config/sm_parameters.h"

namespace warpsim::sm {

SubCore::SubCore(const config::Config& config, unsigned number)
    : slack_(config[config::sm::dispatch_slack]),
      scheduler_(config::Policies<WarpScheduler>::make(config, warp_scheduler)),
      warps_(config[config::sm::warps_per_sub_core]),
      read_window_(config[config::sm::read_window]),
      xu_backlog_(config[config::xu_queue] * config[config::xu.interval]),
      wake_list_(warps_.size()),
      register_time_(memory::to_ticks(config[config::lsu::interval])),
      starvation_limit_(config[config::sm::starvation_limit]) {
  queue_of(Unit::short_queue).departures.resize(config[config::lsu::short_queue]);
  queue_of(Unit::global_queue).departures.resize(config[config::lsu::queue]);
  queue_of(Unit::texture_queue).departures.resize(config[config::texture::queue]);
  for (size_t place = 0; place < warps_.size(); ++place) {
    warps_[place].sub_core_number = number;
    warps_[place].place = place;
    warps_[place].slot = place * config[config::sm::sub_cores] + number;
  }
}

ResidentWarp& SubCore::admit(uint64_t age) {
  ResidentWarp& warp = warps_[std::countr_one(occupied_)];
  occupied_ |= WarpSet{1} << warp.place;
  warp.sub_core = this;
  warp.age = ages_[warp.place] = age;
  return warp;
}

void SubCore::dismiss(ResidentWarp& warp) {
  occupied_ &= ~(WarpSet{1} << warp.place);
  starved_ &= occupied_;
}

std::optional<Stall> SubCore::obstacle(const ResidentWarp& warp, Cycle cycle) const {
  const auto unit = static_cast<size_t>(warp.op->unit);
  const auto first_queue = static_cast<size_t>(Unit::short_queue);
  const auto closed = [&](const Closures& closures) { return closures.since(cycle) > closures.since(cycle + 1); };
  if (closed(closures_[unit]) || (unit >= first_queue && queues_[unit - first_queue].full_since < cycle))
    return unit_stalls[unit];
  if (closed(dispatch_closures_)) return Stall::dispatch_stall;
  return std::nullopt;
}

void SubCore::prefetch() const {
  memory::prefetch(this, &wake_list_);
  wake_list_.prefetch();
  memory::prefetch(&dispatch_closures_, &ages_);
  memory::prefetch(&occupied_, this + 1);
  memory::prefetch(scheduler_.get());
  for (const Queue& queue : queues_)
    memory::prefetch(queue.departures.data(), queue.departures.data() + queue.departures.size());
}

// Alternates between finding the warps that have been ready for longer than the limit, and ending their short spell.
void SubCore::check_starvation(Cycle now) {
  constexpr Cycle limit_per_spell = 16;  // As sm.starvation_limit says.
  const bool looking = starved_ == 0 && now >= starvation_limit_;
  starved_ = looking ? wake_list_.ready_before(now - starvation_limit_ + 1) : 0;
  next_starvation_check_ = now + (starved_ != 0 ? starvation_limit_ / limit_per_spell + 1 : starvation_limit_);
}

// Which of the ready warps the scheduler may pick. If none, it plans when to try again.
WarpSet SubCore::restrict_choice(WarpSet ready, Cycle now) {
  if (now >= next_starvation_check_) check_starvation(now);
  if (now >= next_tick_) {
    if (scheduler_->tick_period != 0) scheduler_->tick(now, warps_);
    next_tick_ = scheduler_->tick_period != 0 ? now + scheduler_->tick_period : never;
  }
  const Cycle review = std::min(next_tick_, next_starvation_check_);
  next_review_ = starved_ != 0 ? now : review;
  if ((ready & starved_) != 0) {
    last_starved_ = ReadyWarps(now, ready & starved_, warps_, ages_.data()).after(last_starved_);
    return WarpSet{1} << last_starved_;
  }
  if ((ready & scheduler_->allowed) != 0) return ready & scheduler_->allowed;

  // Only throttled warps are ready. They wait, unless that could hang the kernel.
  bool can_progress = false;
  isa::for_each_bit(occupied_ & scheduler_->allowed, [&](unsigned place) {
    using enum ResidentWarp::Phase;
    const ResidentWarp::Phase phase = warps_[place].phase;
    can_progress |= phase != vacant && phase != at_barrier && phase != stuck && phase != draining;
  });
  if (!can_progress) return ready;
  // Whatever wakes an allowed warp calls plan() again.
  dispatch_opens_ = now + 1;
  const Cycle allowed = wake_list_.next_of(scheduler_->allowed | starved_, dispatch_opens_).cycle;
  due_ = wake_list_.next_of(~WarpSet{0}, std::min(allowed, review));
  return 0;
}

Cycle SubCore::enqueue(const TimedOp& op, Cycle now, Ticket& ticket) {
  const Unit queue = std::max(op.unit, Unit::short_queue);
  Queue& places = queue_of(queue);
  ticket = {queue, places.oldest};
  places.departures[places.oldest] = never;
  places.oldest = places.oldest + 1U == places.departures.size() ? 0 : places.oldest + 1;
  return queue_exit_.take(now, op.interval * register_time_);
}

void SubCore::depart(Ticket ticket, Cycle cycle) {
  Queue& places = queue_of(ticket.queue);
  places.departures[ticket.index] = cycle;
  if (places.full_since != never && ticket.index == places.oldest) {
    close(ticket.queue, std::exchange(places.full_since, never), cycle);
    plan();
  }
}

void SubCore::update_queue(Unit unit, Cycle now) {
  Queue& places = queue_of(unit);
  const Cycle opens = places.departures[places.oldest];
  if (opens == never) {
    places.full_since = now;
    wake_list_.set_opening(unit, never);
  } else if (opens > now) {
    close(unit, now, opens);
  }
}

}  // namespace warpsim::sm
