// An instruction as the front ends produce it: its meaning (operation and operands) and, apart from that, its cost.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isa/opcode.h"

namespace warpsim::isa {

// Values narrower than 32 bits sit in the low bits of a register. Readers ignore the rest.
struct Operand {
  enum class Kind : uint8_t { reg, uniform_reg, pred, uniform_pred, barrier, immediate, constant, special, label };

  // Reads one 16-bit half of a word as both of its halves.
  enum class Half : uint8_t { both, low, high };

  // The register that reads as zero, or the predicate that reads as true. Writes to either are dropped.
  static constexpr uint32_t hardwired = 0xffffffff;

  Kind kind = Kind::reg;
  uint8_t width = 1;  // In 32-bit words: adjacent registers, or constants.
  bool negate = false;
  bool absolute = false;
  bool invert = false;
  Half half = Half::both;
  bool reuse = false;          // Cost only: the value stays in the operand reuse cache.
  uint32_t index = hardwired;  // The register, constant bank or Special; for a label, an index into the code.
  uint64_t value = 0;          // An immediate's bits, or a constant's byte offset.

  static Operand reg(uint32_t index, uint8_t width = 1) { return {.width = width, .index = index}; }
  static Operand zero(uint8_t width = 1) { return reg(hardwired, width); }
  static Operand uniform_reg(uint32_t index, uint8_t width = 1) {
    return {.kind = Kind::uniform_reg, .width = width, .index = index};
  }
  static Operand pred(uint32_t index, bool invert = false) {
    return {.kind = Kind::pred, .invert = invert, .index = index};
  }
  static Operand always() { return pred(hardwired); }
  static Operand never() { return pred(hardwired, true); }
  static Operand barrier(uint32_t index) { return {.kind = Kind::barrier, .index = index}; }
  static Operand immediate(uint64_t bits, uint8_t width = 1) {
    return {.kind = Kind::immediate, .width = width, .index = 0, .value = bits};
  }
  static Operand constant(uint32_t bank, uint64_t offset, uint8_t width = 1) {
    return {.kind = Kind::constant, .width = width, .index = bank, .value = offset};
  }
  static Operand special(Special which) { return {.kind = Kind::special, .index = static_cast<uint32_t>(which)}; }
  static Operand label(uint32_t target) { return {.kind = Kind::label, .index = target}; }

  [[nodiscard]] bool is_register() const { return kind == Kind::reg || kind == Kind::uniform_reg; }
  [[nodiscard]] bool is_predicate() const { return kind == Kind::pred || kind == Kind::uniform_pred; }
  [[nodiscard]] bool is_uniform() const { return kind == Kind::uniform_reg || kind == Kind::uniform_pred; }
  bool operator==(const Operand&) const = default;
};

// How many of each a warp has. Hardware has 7 predicates of each kind; the rest are the front ends' scratch.
inline constexpr unsigned predicate_count = 12;
inline constexpr unsigned convergence_barrier_count = 16;

// The unit of a sub-core that an instruction occupies.
enum class Pipe : uint8_t {
  alu,       // Logic, shifts, integer adds, comparisons, selects.
  fma,       // Single-precision add and multiply: either half of the FMA unit.
  imad,      // Integer multiply: the heavy half of the FMA unit.
  fp16,      // Half-precision arithmetic.
  fp64,      // Double-precision arithmetic.
  xu,        // Transcendentals, conversions, bit counts.
  tensor,    // Matrix multiply.
  uniform,   // The scalar datapath.
  branch,    // Jumps, convergence, barriers.
  special,   // Reads of special registers.
  constant,  // Loads through the indexed constant cache.
  lsu,       // Loads, stores, atomics, shuffles.
  tex,       // Textures and surfaces.
  none,      // An issue slot only.
};

// The scheduling fields that the compiler puts in each machine instruction.
struct Control {
  static constexpr uint8_t no_counter = 7;

  uint8_t stall = 0;                   // Cycles until the warp may issue again.
  bool yield = false;                  // The scheduler should prefer another warp next.
  uint8_t write_counter = no_counter;  // Raised until the result is written.
  uint8_t read_counter = no_counter;   // Raised until the sources have been read.
  uint8_t wait_mask = 0;               // The counters that must be zero for this to issue.

  bool operator==(const Control&) const = default;
};

struct Cost {
  std::optional<Pipe> pipe;  // Unset: the operation's usual pipe. See `pipe_of`.
  // How many machine instructions this stands for. One with none issues together with the instruction after it.
  uint16_t issues = 1;
  uint16_t depth = 1;      // How many of them form the longest dependent chain.
  uint16_t xu_issues = 0;  // How many of them go to the xu pipe instead.
  uint32_t address = 0;    // Bytes from the kernel's entry, 16 per issue. Jumps through registers use it too.
  std::optional<Control> control;

  bool operator==(const Cost&) const = default;
};

struct SourceLine {
  uint32_t file = 0;  // An index into Kernel::files.
  uint32_t line = 0;  // From 1; 0 if unknown.

  bool operator==(const SourceLine&) const = default;
};

struct Instruction {
  Opcode opcode = Opcode::nop;
  Modifiers modifiers;
  std::array<Type, 4> types{};  // In PTX's order: cvt has the destination's, then the source's.
  Operand guard = Operand::always();
  std::vector<Operand> destinations;  // At most 4.
  std::vector<Operand> sources;       // At most 6.
  Cost cost;
  SourceLine source;

  [[nodiscard]] Type type() const { return types[0]; }
  [[nodiscard]] bool has(Modifier modifier) const { return modifiers.has(modifier); }
  bool operator==(const Instruction&) const = default;
};

// The pipe in the instruction's cost, or else the usual one for its operation, types and destination.
Pipe pipe_of(const Instruction& instruction);

}  // namespace warpsim::isa
