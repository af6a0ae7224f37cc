// Asks the host for an object that is about to be used.
#pragma once

#include <cstddef>

namespace warpsim::sm {

// The bytes from `first` up to `last`, which lie in one object.
inline void prefetch(const void* first, const void* last) {
  constexpr ptrdiff_t host_line = 64;
  for (const char* at = static_cast<const char*>(first); at < static_cast<const char*>(last); at += host_line) {
    __builtin_prefetch(at);
  }
}

}  // namespace warpsim::sm
