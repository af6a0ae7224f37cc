// Storage for the checker's tables, which start as zeros and may be large and mostly untouched.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <vector>

namespace warpsim::checks {

// An array that the host backs only where it is touched.
template <class T>
class Zeroed {
 public:
  Zeroed() = default;
  explicit Zeroed(size_t size)
      : data_(static_cast<T*>(std::calloc(std::max<size_t>(size, 1), sizeof(T)))), size_(size) {
    if (!data_) throw std::bad_alloc();
  }

  [[nodiscard]] T& operator[](size_t index) const { return data_.get()[index]; }
  [[nodiscard]] std::span<T> all() const { return {data_.get(), size_}; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };

  std::unique_ptr<T, Free> data_;
  size_t size_ = 0;
};

// Hands out zeroed objects, which all go when it does.
template <class T>
class Pool {
 public:
  T* take() {
    constexpr size_t largest_chunk = 4096;
    if (chunks_.empty() || used_ == chunks_.back().size()) {
      chunks_.emplace_back(chunks_.empty() ? 8 : std::min(2 * chunks_.back().size(), largest_chunk));
      used_ = 0;
    }
    return &chunks_.back()[used_++];
  }

 private:
  std::vector<Zeroed<T>> chunks_;
  size_t used_ = 0;  // Of the last chunk.
};

}  // namespace warpsim::checks
