// What the checker works out once about each instruction of a kernel.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sim/exec/flow.h"
#include "sim/exec/module.h"

namespace warpsim::checks {

// With which other threads' accesses one is meant to meet.
enum class Strength : uint8_t {
  plain,     // With none.
  lockstep,  // Volatile, a place for each lane, in a kernel with no fence: data and not a flag, so it needs a sync.
  update,    // The store of `volatile_x += 1`. Others may watch it, but two of them lose updates.
  block,     // Atomic or volatile within the block.
  device,
};

// A warp's registers as one list: its rows, and then its predicates.
using Register = uint16_t;

// For a quick test of whether two sets of registers may overlap.
constexpr uint64_t bit_of(Register which) { return 1ULL << which % 64; }

struct Site {
  enum class Role : uint8_t { other, fence, barrier, warp_sync, converged_sync, collective, exit, call, commit, wait };

  Role role = Role::other;
  Strength strength = Strength::plain;
  bool computes = false;    // It only turns sources into destinations.
  bool in_library = false;  // Its line is in a toolkit's header, so its caller is named instead.
  bool in_pieces = false;   // A load that may be part of the copy of a struct.
  bool prints = false;      // A store that may pass an argument to printf.
  // The mask of a collective or a warp sync, where the machine code has dropped it.
  std::optional<isa::LaneMask> members;
  uint64_t registers = 0;  // All that it names, its guard too, by bit_of.
  std::vector<Register> sources;
  std::vector<Register> destinations;
};

class Code {
 public:
  explicit Code(const exec::LoadedKernel& kernel);

  [[nodiscard]] const Site& operator[](uint32_t pc) const { return sites_[pc]; }
  [[nodiscard]] const isa::Kernel& kernel() const { return loaded_.kernel; }
  [[nodiscard]] exec::Flow& flow() { return flow_; }
  [[nodiscard]] bool has_fence() const { return has_fence_; }
  [[nodiscard]] bool uses(isa::Opcode opcode) const { return opcodes_.contains(opcode); }
  [[nodiscard]] bool uses_surfaces() const;
  // Whether it has a fence, or reads global memory in a way that could be a wait for a flag.
  [[nodiscard]] bool signals() const { return has_fence_ || reads_flags_; }
  // Whether it is both possible and worth the time to ask where its shared variables are.
  [[nodiscard]] bool knows_shared_layout() const;

  // The registers that some way through the kernel reads before it writes them, each with such a reader.
  [[nodiscard]] const std::map<Register, uint32_t>& unwritten_reads() const { return unwritten_reads_; }

  // Those that give a memory instruction its address.
  [[nodiscard]] std::vector<Register> address_registers(uint32_t pc) const;
  [[nodiscard]] size_t register_count() const;
  [[nodiscard]] Register first_predicate() const { return static_cast<Register>(loaded_.decoded.warp_rows); }
  // Calls `visit` with each register of an operand whose place is `slot`.
  template <class Visit>
  void for_each_register(const isa::Operand& operand, isa::Slot slot, Visit visit) const {
    if (operand.index == isa::Operand::hardwired) return;
    if (operand.is_predicate()) visit(static_cast<Register>(first_predicate() + slot.index));
    for (unsigned word = 0; operand.is_register() && word < operand.width; ++word)
      visit(static_cast<Register>(slot.index + word));
  }

  // Machine code does not say which shared accesses are volatile, nor what mask a converged shuffle or vote has.
  // This takes both from the program's PTX, line by line. It is slow, and acts only once.
  void consult_ptx();

 private:
  void note_registers(size_t pc);
  void note_strength(size_t pc);
  void note_lines();
  void find_next_piece(size_t pc);
  void find_unwritten_reads();
  void take_hints(const isa::Kernel& ptx);

  const exec::LoadedKernel& loaded_;
  std::vector<Site> sites_;
  std::map<Register, uint32_t> unwritten_reads_;
  exec::Flow flow_;
  std::set<isa::Opcode> opcodes_;
  bool has_fence_ = false;
  bool reads_flags_ = false;
  bool consulted_ = false;
};

}  // namespace warpsim::checks
