// The small record of what an instruction did, which the executor hands to the timing model.
#pragma once

#include <array>
#include <cstdint>

#include "isa/machine.h"
#include "sim/exec/memory.h"

namespace warpsim::exec {

using Space = isa::Space;

// Addresses are: for global and texture, global ones; for shared, offsets in the block's shared memory; for local,
// offsets from 0 to Launch::local_bytes_per_thread(); for constant, bank * 0x10000 + offset.
struct Access {
  using Kind = isa::Footprint::Kind;
  // uniform: every lane is at `base`. unit: lane i is at base + i * bytes. scattered: lane i is at addresses[i]; only
  // this pattern fills them, and only for `lanes`.
  using Pattern = isa::Footprint::Pattern;

  Space space = Space::global;
  Kind kind = Kind::load;
  Pattern pattern = Pattern::scattered;
  uint8_t bytes = 0;  // Per lane: 1 to 16.
  isa::LaneMask lanes = 0;
  Address base = 0;
  alignas(64) std::array<Address, isa::warp_size> addresses{};

  [[nodiscard]] Address address(unsigned lane) const {
    if (pattern == Pattern::scattered) return addresses[lane];
    return pattern == Pattern::unit ? base + Address{lane} * bytes : base;
  }
};

// Instructions only ever add to it. Whoever reads it clears it.
struct Step {
  uint32_t access_count = 0;
  uint32_t released_warps = 0;  // Warps of the block, a bit each, that a barrier let go: the stepped one too.
  uint32_t sleep_nanoseconds = 0;
  uint8_t bulk_count = 0;
  bool yielded = false;   // The warp is probably waiting for another.
  bool deferred = false;  // The destination is written only when the log is applied.
  // One for most instructions. A generic access has one for each space that it reaches, an asynchronous copy its
  // global load and then its shared store, and a filtered texture fetch one for each texel of the footprint.
  std::array<Access, 16> accesses;
  // These stand for the instruction's accesses, if there are any. Their global addresses are physical.
  std::array<isa::BulkCopy, isa::warp_size> bulk_copies;

  void clear() {
    access_count = released_warps = sleep_nanoseconds = 0;
    bulk_count = 0;
    yielded = deferred = false;
  }
  // An instruction's footprints of one space and kind become one access. `shift` is added to the addresses.
  void add(const isa::Footprint& footprint, uint64_t shift);
};

}  // namespace warpsim::exec
