// The small record of what an instruction did, which the executor hands to the timing model.
#pragma once

#include <array>
#include <cstdint>

#include "isa/lanes.h"
#include "sim/exec/memory.h"

namespace warpsim::exec {

enum class Space : uint8_t { global, shared, local, constant, texture };

// Addresses are: for global and texture, global ones; for shared, offsets in the block's shared memory; for local,
// offsets from 0 to Launch::local_bytes_per_thread(); for constant, bank * 0x10000 + offset.
struct Access {
  enum class Kind : uint8_t { load, store, atomic };
  enum class Pattern : uint8_t {
    uniform,    // Every lane is at `base`.
    unit,       // Lane i is at base + i * bytes.
    scattered,  // Lane i is at addresses[i]. Only this pattern fills them, and only for `lanes`.
  };

  Space space = Space::global;
  Kind kind = Kind::load;
  Pattern pattern = Pattern::scattered;
  uint8_t bytes = 0;  // Per lane: 1 to 16.
  isa::LaneMask lanes = 0;
  Address base = 0;
  alignas(64) std::array<Address, isa::warp_size> addresses{};
};

// Instructions only ever add to it. Whoever reads it clears it.
struct Step {
  uint32_t access_count = 0;
  uint32_t released_warps = 0;  // Warps of the block, a bit each, that a barrier let go: the stepped one too.
  uint32_t sleep_nanoseconds = 0;
  bool deferred = false;  // The destination is written only when the log is applied.
  // One for most instructions. A generic access has one for each space that it reaches, an asynchronous copy its
  // global load and then its shared store, and a filtered texture fetch one for each texel of the footprint.
  std::array<Access, 16> accesses;

  void clear() {
    access_count = released_warps = sleep_nanoseconds = 0;
    deferred = false;
  }
};

}  // namespace warpsim::exec
