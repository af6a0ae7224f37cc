// Numbered records that come and go with no allocation once the pool has grown.
#pragma once

#include <cstdint>
#include <vector>

namespace warpsim::memory {

inline constexpr uint32_t no_id = 0xffffffff;

template <class T>
class Pool {
 public:
  uint32_t add(const T& value) {
    if (free_.empty()) {
      items_.push_back(value);
      return static_cast<uint32_t>(items_.size() - 1);
    }
    const uint32_t id = free_.back();
    free_.pop_back();
    if (!free_.empty()) __builtin_prefetch(&items_[free_.back()]);
    items_[id] = value;
    return id;
  }

  void remove(uint32_t id) { free_.push_back(id); }
  T& operator[](uint32_t id) { return items_[id]; }
  const T& operator[](uint32_t id) const { return items_[id]; }

 private:
  std::vector<T> items_;
  std::vector<uint32_t> free_;
};

}  // namespace warpsim::memory
