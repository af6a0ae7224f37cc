#include "sim/gpu/streams.h"

#include <algorithm>

namespace warpsim::gpu {

StreamId Streams::create(bool blocking, int priority) {
  streams_[next_id_] = {.blocking = blocking, .priority = priority};
  return next_id_++;
}

void Streams::destroy(StreamId stream) { streams_.at(stream).destroyed = stream != default_stream; }

void Streams::push(StreamId stream, Item item) {
  item.stream = stream;
  item.order = next_order_++;
  if (!observers_.empty()) {
    const QueuedWork work = describe(item);
    for (Observer* observer : observers_) observer->queued(work);
  }
  streams_.at(stream).items.push_back(std::move(item));
  ++size_;
}

void Streams::drop_all(Cycle now) {
  for (auto& [id, stream] : streams_) {
    for (const Item& item : stream.items) {
      if (item.reached) item.reached->cycle = now;
    }
    stream.items.clear();
  }
  size_ = 0;
}

bool Streams::are_ordered(StreamId a, StreamId b) const {
  return a == b || (a == default_stream && streams_.at(b).blocking) || (b == default_stream && streams_.at(a).blocking);
}

QueuedWork Streams::describe(const Item& item) const {
  QueuedWork work{.number = item.order, .stream = item.stream};
  if (const auto* job = std::get_if<Job>(&item.work)) work.launch = job->record;
  const auto* wait = std::get_if<Wait>(&item.work);
  const bool awaits_marker = wait != nullptr && wait->marker && !wait->marker->cycle;
  work.awaits_host = awaits_marker;
  for (const auto& [id, stream] : streams_) {
    if (!stream.items.empty() && are_ordered(item.stream, id)) work.after.push_back(stream.items.back().order);
    if (!work.awaits_host) continue;
    const auto found = std::ranges::find(stream.items, wait->marker, &Item::reached);
    if (found == stream.items.end()) continue;
    work.after.push_back(found->order);
    work.awaits_host = false;
  }
  return work;
}

// When the stream's first item starts; nothing if it has to wait.
std::optional<Cycle> Streams::turn_of(StreamId id, const Stream& stream) const {
  const Item& item = stream.items.front();
  Cycle turn = std::max(item.queued, stream.free);
  if (const auto* wait = std::get_if<Wait>(&item.work); wait != nullptr && wait->marker) {
    if (!wait->marker->cycle) return std::nullopt;
    turn = std::max(turn, *wait->marker->cycle);
  }
  for (const auto& [other_id, other] : streams_) {
    if (!serial_ && !are_ordered(id, other_id)) continue;
    if (!other.items.empty() && other.items.front().order < item.order) return std::nullopt;
    turn = std::max(turn, other.free);
  }
  return turn;
}

void Streams::retire(Stream& stream) {
  const Item item = std::move(stream.items.front());
  stream.items.pop_front();
  --size_;
  stream.free = item.ends->cycle.value_or(0);
  last_end_ = std::max(last_end_, stream.free);
  if (item.reached) item.reached->cycle = stream.free;
  for (Observer* observer : observers_) observer->retiring(item.order);
  if (const auto* task = std::get_if<Task>(&item.work); task != nullptr && task->effect) task->effect();
  for (Observer* observer : observers_) observer->retired(item.order);
}

void Streams::update(Cycle now, const Start& start) {
  for (;;) {
    Stream* first_to_end = nullptr;
    Cycle soonest = now + 1;
    for (auto& [id, stream] : streams_) {
      if (stream.items.empty()) continue;
      Item& item = stream.items.front();
      if (!item.ends) {
        const std::optional<Cycle> turn = turn_of(id, stream);
        if (!turn) continue;
        item.ends = std::make_shared<Marker>();
        start(item, stream.priority, *turn);
      }
      if (const Cycle end = item.ends->cycle.value_or(memory::never); end < soonest) {
        soonest = end;
        first_to_end = &stream;
      }
    }
    if (first_to_end == nullptr) break;
    retire(*first_to_end);
  }
  std::erase_if(streams_, [](const auto& entry) { return entry.second.destroyed && entry.second.items.empty(); });
}

Cycle Streams::next_end() const {
  Cycle next = memory::never;
  for (const auto& [id, stream] : streams_) {
    if (stream.items.empty() || !stream.items.front().ends) continue;
    next = std::min(next, stream.items.front().ends->cycle.value_or(memory::never));
  }
  return next;
}

bool Streams::idle(StreamId stream) const {
  return std::ranges::all_of(streams_, [&](const auto& entry) {
    const bool counts = entry.first == stream || (stream == default_stream && entry.second.blocking);
    return !counts || entry.second.items.empty();
  });
}

}  // namespace warpsim::gpu
