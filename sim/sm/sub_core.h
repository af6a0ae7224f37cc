// A part of an SM, of which the H100's has four: its warps, their scheduler, the register banks and the units.
// It issues at most once a cycle.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/sm/closures.h"
#include "sim/sm/wake_list.h"
#include "sim/sm/warp_scheduler.h"
#include "sim/stats/counters.h"

namespace warpsim::sm {

class SubCore {
 public:
  // A place in one of its queues.
  struct Ticket {
    Unit queue;
    uint8_t index;
  };

  SubCore(const config::Config& config, unsigned number);

  // The next cycle in which it can issue, as far as is known.
  [[nodiscard]] Cycle next_issue() const { return due_.cycle; }
  [[nodiscard]] unsigned resident_warps() const { return std::popcount(occupied_); }
  [[nodiscard]] std::span<ResidentWarp> warps() { return warps_; }
  [[nodiscard]] std::span<const ResidentWarp> warps() const { return warps_; }
  WarpScheduler& scheduler() { return *scheduler_; }

  ResidentWarp& admit(uint64_t age);
  void dismiss(ResidentWarp& warp);

  // The warp can issue from the cycle up to which it is charged.
  void schedule(ResidentWarp& warp) {
    warp.phase = ResidentWarp::Phase::scheduled;
    wake_list_.schedule(warp.place, warp.charged, warp.op->unit);
  }
  // Call after any change.
  [[gnu::always_inline]] void plan() { due_ = wake_list_.next(dispatch_opens_); }

  [[nodiscard]] WarpSet ready_before(Cycle end) const { return wake_list_.ready_before(end); }

  // What, other than another warp, keeps a scheduled warp from issuing in a recent cycle for which it is not charged.
  [[nodiscard]] std::optional<Stall> obstacle(const ResidentWarp& warp, Cycle cycle) const;

  // Brings what every issue needs into the host's cache.
  void prefetch() const;

  // Picks the warp that issues, and charges it for its wait. Null if the scheduler holds them all back.
  ResidentWarp* select(Cycle now);
  // Books the register banks and the unit. Returns the cycle in which the unit starts on it.
  Cycle dispatch(const ResidentWarp& warp, const TimedOp& op, Cycle now);

  // Uses up the cycle with no issue.
  void pass(Cycle now) {
    dispatch_opens_ = now + 1;
    plan();
  }

  // Returns the cycle in which the instruction is at the head of its queue.
  Cycle enqueue(const TimedOp& op, Cycle now, Ticket& ticket);
  void depart(Ticket ticket, Cycle cycle);
  // After an instruction was queued, and has left if it could.
  void update_queue(Unit unit, Cycle now);

 private:
  // The cycles in which the last few instructions left. The next can come in once the oldest of them has.
  struct Queue {
    std::vector<Cycle> departures;
    uint8_t oldest = 0;
    Cycle full_since = never;  // If the oldest is still there.
  };

  // What a warp is charged for while it waits for each unit.
  static constexpr auto unit_stalls = [] {
    std::array<Stall, unit_count> by_unit{};
    by_unit.fill(Stall::math_pipe_throttle);
    by_unit[static_cast<size_t>(Unit::xu)] = Stall::mio_throttle;
    by_unit[static_cast<size_t>(Unit::short_queue)] = Stall::mio_throttle;
    by_unit[static_cast<size_t>(Unit::global_queue)] = Stall::lg_throttle;
    by_unit[static_cast<size_t>(Unit::texture_queue)] = Stall::tex_throttle;
    return by_unit;
  }();

  Queue& queue_of(Unit unit) { return queues_[static_cast<size_t>(unit) - static_cast<size_t>(Unit::short_queue)]; }
  void check_starvation(Cycle now);
  WarpSet restrict_choice(WarpSet ready, Cycle now);
  void charge_wait(ResidentWarp& warp, Cycle now);
  Cycle book_unit(const TimedOp& op, Cycle now);
  void close(Unit unit, Cycle now, Cycle until) {
    closures_[static_cast<size_t>(unit)].add(now + 1, until);
    wake_list_.set_opening(unit, until);
  }

  WakeList::Due due_;
  Cycle dispatch_opens_ = 0;
  memory::Resource slots_;  // Issue slots, with those that loads borrow.
  Cycle slack_;
  Cycle next_review_ = 0;  // Until then, and while none is throttled, the scheduler has a free choice.
  const ResidentWarp* last_warp_ = nullptr;
  std::unique_ptr<WarpScheduler> scheduler_;
  std::vector<ResidentWarp> warps_;
  std::array<Cycle, max_register_banks> bank_free_{};
  Cycle read_window_;
  Cycle heavy_free_ = 0;  // The two FMA units.
  Cycle lite_free_ = 0;
  Cycle xu_free_ = 0;
  Cycle xu_backlog_;  // The work that its queue holds.
  WakeList wake_list_;
  Closures dispatch_closures_;
  std::array<Closures, unit_count> closures_;
  std::array<uint64_t, max_places> ages_{};
  WarpSet occupied_ = 0;
  std::array<Queue, unit_count - static_cast<size_t>(Unit::short_queue)> queues_;
  memory::Resource queue_exit_;
  memory::Ticks register_time_;
  Cycle next_tick_ = 0;
  Cycle starvation_limit_;
  Cycle next_starvation_check_ = 0;
  WarpSet starved_ = 0;  // These go first, in turn.
  unsigned last_starved_ = 0;
};

// The rest is inline because it runs for every instruction.

[[gnu::always_inline]] inline ResidentWarp* SubCore::select(Cycle now) {
  wake_list_.catch_up(now);
  WarpSet ready = due_.warps;
  if (now >= next_review_ || (ready & ~scheduler_->allowed) != 0) [[unlikely]] {
    ready = restrict_choice(ready, now);
    if (ready == 0) return nullptr;
  }
  const unsigned place = scheduler_->pick({now, ready, warps_, ages_.data()});
  if (place >= max_places || (ready >> place & 1U) == 0)
    config::broken_policy("sm.scheduler picked a warp that is not ready");
  ResidentWarp& warp = warps_[place];
  wake_list_.remove(place);
  if (warp.charged != now) charge_wait(warp, now);
  return &warp;
}

[[gnu::always_inline]] inline void SubCore::charge_wait(ResidentWarp& warp, Cycle now) {
  const auto unit = static_cast<size_t>(warp.op->unit);
  const Cycle waited = now - warp.charged;
  const Cycle for_unit = std::min(waited, closures_[unit].since(warp.charged));
  const Cycle for_dispatch = std::min(waited - for_unit, dispatch_closures_.since(warp.charged));
  warp.charge_for(unit_stalls[unit], for_unit);
  warp.charge_for(Stall::dispatch_stall, for_dispatch);
  warp.charge_for(Stall::not_selected, waited - for_unit - for_dispatch);
}

[[gnu::always_inline]] inline Cycle SubCore::dispatch(const ResidentWarp& warp, const TimedOp& op, Cycle now) {
  const BankReads& reads = last_warp_ == &warp ? op.reads_in_a_run : op.reads;
  last_warp_ = &warp;
  Cycle read = 0;  // When it has all its operands.
#pragma GCC unroll 4
  for (size_t bank = 0; bank < max_register_banks; ++bank) {
    bank_free_[bank] = std::max(bank_free_[bank], now) + reads[bank];
    read = std::max(read, bank_free_[bank]);
  }
  slots_.take(now, memory::ticks_per_cycle * (1 + op.blocking) + op.borrowed);
  // The next issue waits for the longest of three things: slots that were borrowed beyond the slack, reads that
  // overrun their window, and an instruction that blocks.
  const Cycle owed = std::max(slots_.free(), now + 1 + slack_) - (now + 1 + slack_);
  const Cycle conflicts = std::max(read, now + read_window_) - (now + read_window_);
  const Cycle lost = std::max(std::max<Cycle>(conflicts, op.blocking), owed);
  dispatch_opens_ = now + 1 + lost;
  if (lost != 0) {
    warp.tally->counts[stats::register_bank_conflicts] += conflicts;
    dispatch_closures_.add(now + 1, dispatch_opens_);
  }
  return book_unit(op, now);
}

[[gnu::always_inline]] inline Cycle SubCore::book_unit(const TimedOp& op, Cycle now) {
  if (op.unit <= Unit::imad) {
    // Single precision takes either FMA unit, and an integer multiply the heavy one.
    if (op.unit == Unit::fma && lite_free_ <= now) {
      lite_free_ = now + op.interval;
    } else {
      heavy_free_ = now + op.interval;
      close(Unit::imad, now, heavy_free_);
    }
    if (const Cycle either = std::min(heavy_free_, lite_free_); either > now + 1) close(Unit::fma, now, either);
  } else if (op.unit == Unit::xu) {  // It has a queue, and closes only when that is full.
    const Cycle start = std::max(now, xu_free_);
    xu_free_ = start + op.interval;
    close(Unit::xu, now, std::max(xu_free_, xu_backlog_) - xu_backlog_);
    return start;
  } else if (op.unit < Unit::none) {
    close(op.unit, now, now + op.interval);
  }
  return now;
}

}  // namespace warpsim::sm
