// The device's queues of work, and the rules that say whose turn it is.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "sim/gpu/engine.h"

namespace warpsim::gpu {

class Streams {
 public:
  // Does nothing but reach its marker, after another if there is one.
  struct Wait {
    std::shared_ptr<const Marker> marker;
  };

  struct Item {
    std::variant<Job, Task, Wait> work;
    Cycle queued = 0;
    std::shared_ptr<Marker> reached;  // Set once the device is past it.
    std::shared_ptr<Marker> ends;     // From its start; set as soon as its end is known.
    StreamId stream = default_stream;
    uint64_t order = 0;
  };

  // Begins an item at a cycle, and sets its `ends` then or later.
  using Start = std::function<void(Item&, int priority, Cycle)>;

  // `serial`: one item at a time, in the order they were queued.
  Streams(bool serial, const std::vector<Observer*>& observers) : serial_(serial), observers_(observers) {
    streams_[default_stream];
  }

  StreamId create(bool blocking, int priority);
  void destroy(StreamId stream);
  void push(StreamId stream, Item item);
  void drop_all(Cycle now);

  // Retires what has ended by `now` and starts what may start, until neither is left.
  void update(Cycle now, const Start& start);
  // The soonest known end of an item that is running.
  [[nodiscard]] Cycle next_end() const;

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool idle(StreamId stream) const;
  // When the last item that was retired ended.
  [[nodiscard]] Cycle last_end() const { return last_end_; }

 private:
  struct Stream {
    std::deque<Item> items;
    bool blocking = true;
    bool destroyed = false;
    int priority = 0;
    Cycle free = 0;  // When its last item ended.
  };

  // Whether work on either waits for all earlier work on the other.
  [[nodiscard]] bool are_ordered(StreamId a, StreamId b) const;
  [[nodiscard]] QueuedWork describe(const Item& item) const;
  [[nodiscard]] std::optional<Cycle> turn_of(StreamId id, const Stream& stream) const;
  void retire(Stream& stream);

  bool serial_;
  const std::vector<Observer*>& observers_;
  std::map<StreamId, Stream> streams_;
  StreamId next_id_ = default_stream + 1;
  uint64_t next_order_ = 0;
  size_t size_ = 0;
  Cycle last_end_ = 0;
};

}  // namespace warpsim::gpu
