// Asks the host for memory that is about to be used. The simulated GPU's state is far more than the host's caches hold.
#pragma once

#include <cstddef>
#include <vector>

namespace warpsim::memory {

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");  // GCC takes a function or loop that only prefetches to do nothing, and drops it.
}

// The bytes from `first` up to `last`, which lie in one object.
inline void prefetch(const void* first, const void* last) {
  constexpr ptrdiff_t host_line = 64;
  for (const char* at = static_cast<const char*>(first); at < static_cast<const char*>(last); at += host_line) {
    prefetch(at);
  }
}

template <class T>
void prefetch(const std::vector<T>& items) {
  prefetch(items.data(), items.data() + items.size());
}

}  // namespace warpsim::memory
