// Numbered records that come and go with no allocation once the pool has grown.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/memory/prefetch.h"

namespace warpsim::memory {

inline constexpr uint32_t no_id = 0xffffffff;

template <class T>
class Pool {
 public:
  // The record is filled in where it lies: the host is slow to copy what it has just written a field at a time.
  uint32_t add() {
    if (free_.empty()) {
      items_.emplace_back();
      return static_cast<uint32_t>(items_.size() - 1);
    }
    const uint32_t id = free_.back();
    free_.pop_back();
    if (!free_.empty()) memory::prefetch(&items_[free_.back()]);
    std::construct_at(&items_[id]);
    return id;
  }

  void remove(uint32_t id) { free_.push_back(id); }
  void prefetch() const {
    memory::prefetch(items_);
    memory::prefetch(free_);
  }
  T& operator[](uint32_t id) { return items_[id]; }
  const T& operator[](uint32_t id) const { return items_[id]; }

 private:
  std::vector<T> items_;
  std::vector<uint32_t> free_;
};

}  // namespace warpsim::memory
