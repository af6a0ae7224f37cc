// A cache's misses that are on their way, and who waits for each: its miss status holding registers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "sim/memory/pool.h"
#include "sim/memory/request.h"
#include "sim/memory/spread.h"

namespace warpsim::memory {

template <class Waiter, unsigned BucketBits = 9>
class Fetches {
 public:
  struct Fetch {
    Line line = 0;
    Cycle done = never;     // When its data comes, which is known some time before.
    uint32_t next = no_id;  // In its bucket.
    uint32_t previous = no_id;
    uint32_t more_waiters = no_id;
    Sectors sectors = 0;
    std::optional<Waiter> waiter;
  };

  Fetches() { buckets_.fill(no_id); }

  uint32_t add(Line line, Sectors sectors) {
    uint32_t& head = bucket(line);
    const uint32_t id = fetches_.add();
    Fetch& fetch = fetches_[id];
    fetch.line = line;
    fetch.sectors = sectors;
    fetch.next = head;
    if (head != no_id) fetches_[head].previous = id;
    head = id;
    ++size_;
    return id;
  }

  void remove(uint32_t id) {
    const Fetch& fetch = fetches_[id];
    (fetch.previous == no_id ? bucket(fetch.line) : fetches_[fetch.previous].next) = fetch.next;
    if (fetch.next != no_id) fetches_[fetch.next].previous = fetch.previous;
    fetches_.remove(id);
    --size_;
  }

  // Calls `visit` with the id of each fetch that brings any of these sectors, newest first.
  template <class Visit>
  void for_each_bringing(Line line, Sectors sectors, Visit&& visit) {
    if (size_ == 0) return;
    for (uint32_t id = bucket(line); id != no_id; id = fetches_[id].next) {
      if (fetches_[id].line == line && (fetches_[id].sectors & sectors) != 0) visit(id);
    }
  }

  void wait(uint32_t id, const Waiter& waiter) {
    Fetch& fetch = fetches_[id];
    if (fetch.waiter) {
      const uint32_t link = waiters_.add();
      waiters_[link].waiter = waiter;
      waiters_[link].next = std::exchange(fetch.more_waiters, link);
    } else {
      fetch.waiter = waiter;
    }
  }

  // Calls `visit` with each of a fetch's waiters, and forgets them.
  template <class Visit>
  void release(uint32_t id, Visit&& visit) {
    uint32_t link = std::exchange(fetches_[id].more_waiters, no_id);
    if (const auto first = std::exchange(fetches_[id].waiter, std::nullopt)) visit(*first);
    while (link != no_id) {
      const Link taken = waiters_[link];
      waiters_.remove(link);
      link = taken.next;
      visit(taken.waiter);
    }
  }

  // These bring into the host's cache the bucket of a line, or everything.
  void prefetch(Line line) { memory::prefetch(&bucket(line)); }
  void prefetch() const {
    memory::prefetch(this, this + 1);
    fetches_.prefetch();
    waiters_.prefetch();
  }

  Fetch& operator[](uint32_t id) { return fetches_[id]; }
  [[nodiscard]] uint32_t size() const { return size_; }

 private:
  struct Link {
    Waiter waiter;
    uint32_t next;
  };

  uint32_t& bucket(Line line) { return buckets_[golden_hash(line) >> (64 - BucketBits)]; }

  uint32_t size_ = 0;
  Pool<Fetch> fetches_;
  Pool<Link> waiters_;
  std::array<uint32_t, 1U << BucketBits> buckets_{};
};

}  // namespace warpsim::memory
