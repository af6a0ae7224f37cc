// A kernel decoded for execution: a flat array of handlers whose operands are all rows or masks at known places.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isa/lanes.h"
#include "isa/program.h"

namespace warpsim::isa {

class Machine;  // Memory, control flow and everything else outside the registers: see machine.h.

// Where an operand is. Uniform registers, immediates and constants are rows too, with one value in every lane.
struct Slot {
  enum File : uint8_t { warp_rows, pool_rows };
  enum Flag : uint8_t {
    negate = 1,
    absolute = 2,
    invert = 4,
    low_half = 8,
    high_half = 16,
    flush = 32,    // A source whose subnormal values read as zero.
    uniform = 64,  // A destination that is written in every lane.
  };

  uint16_t index = 0;  // A row of `file`, or for a predicate or convergence barrier one of Registers::masks.
  uint8_t file = warp_rows;
  uint8_t flags = 0;

  // The lanes of this destination that an instruction running in `lanes` writes.
  [[nodiscard]] LaneMask written(LaneMask lanes) const { return lanes | ((flags & uniform) != 0 ? all_lanes : 0); }
};

// One warp's registers, as handlers see them.
struct Registers {
  static constexpr unsigned true_mask = 0;  // Always all_lanes.
  static constexpr unsigned sink_mask = 1;  // Takes writes to the true predicate.
  static constexpr unsigned first_predicate = 2;
  static constexpr unsigned first_uniform_predicate = first_predicate + predicate_count;
  static constexpr unsigned first_barrier = first_uniform_predicate + predicate_count;

  std::array<Row*, 2> files{};  // By Slot::File. Register n is files[warp_rows][n].
  Machine* machine = nullptr;
  std::array<LaneMask, first_barrier + convergence_barrier_count> masks{all_lanes};

  [[nodiscard]] Row* row(Slot slot) const { return files[slot.file] + slot.index; }
  [[nodiscard]] LaneMask mask(Slot slot) const {
    return masks[slot.index] ^ ((slot.flags & Slot::invert) != 0 ? all_lanes : 0);
  }
  // Gives a predicate destination the bits of `value` in `lanes`.
  void set_mask(Slot slot, LaneMask value, LaneMask lanes) {
    masks[slot.index] ^= (masks[slot.index] ^ value) & slot.written(lanes);
  }
};

struct Op;

// Executes `op` in `lanes`: those that are active and pass the guard, never none.
using Handler = void (*)(Registers& registers, const Op& op, LaneMask lanes);

struct alignas(64) Op {
  Handler run = nullptr;
  const Instruction* instruction = nullptr;
  Slot guard;
  // The handler's own: whatever it worked out when it was decoded. It starts as a label's target or a Special.
  uint32_t detail = 0;
  // Operands that were left out are the zero register or the true predicate.
  std::array<Slot, 4> destinations;
  std::array<Slot, 6> sources;
};

// A pool row that holds a word of a constant bank. Constants do not change during a launch, so it is filled once.
struct PoolConstant {
  uint32_t row = 0;
  uint32_t bank = 0;
  uint32_t offset = 0;
};

struct DecodedKernel {
  std::vector<Op> ops;  // Parallel to Kernel::code, and pointing into it.
  uint32_t warp_rows = 0;
  std::vector<Row> pool;  // Immediates, zeros, and room for `constants`.
  std::vector<PoolConstant> constants;
};

// Checks each instruction against its definition, and throws std::invalid_argument at the first that does not fit.
DecodedKernel decode(const Kernel& kernel);

}  // namespace warpsim::isa
