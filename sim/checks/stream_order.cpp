#include "sim/checks/stream_order.h"

#include <algorithm>
#include <utility>

namespace warpsim::checks {

bool Work::precedes(const Work& later) const {
  if (retired <= later.since) return true;
  const auto last = later.after.find(stream);
  return last != later.after.end() && number <= last->second;
}

void StreamOrder::queued(const gpu::QueuedWork& queued) {
  const auto work = std::make_shared<Work>(Work{.number = queued.number,
                                                .stream = queued.stream,
                                                .launch = queued.launch,
                                                .since = now_,
                                                .signals = queued.awaits_host});
  const auto follow = [&](gpu::StreamId stream, uint64_t number) {
    if (pending_.contains(number)) work->after[stream] = std::max(work->after[stream], number);
  };
  for (const uint64_t number : queued.after) {
    const Work& earlier = *pending_.at(number);
    follow(earlier.stream, number);
    for (const auto& [stream, last] : earlier.after) follow(stream, last);
  }
  pending_[queued.number] = work;
  if (queued.launch) launches_[*queued.launch] = work;
}

// Work that signals may have learnt of the end of anything, and told anyone.
void StreamOrder::retired(uint64_t number) {
  const std::shared_ptr<Work> work = std::move(acting_);
  work->retired = ++now_;
  pending_.erase(number);
  if (work->launch) launches_.erase(*work->launch);
  if (!work->signals) return;
  for (const auto& entry : pending_) entry.second->since = now_;
}

void StreamOrder::failed(const exec::Fault& /*fault*/) {
  ++now_;
  for (const auto& entry : pending_) entry.second->retired = now_;
  pending_.clear();
  launches_.clear();
  acting_ = nullptr;
}

bool StreamOrder::has_rival(const Work& work) const {
  return std::ranges::any_of(
      pending_, [&](const auto& entry) { return entry.second.get() != &work && !work.precedes(*entry.second); });
}

}  // namespace warpsim::checks
