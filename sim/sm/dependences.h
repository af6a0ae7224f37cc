// Works out which tokens each instruction of a kernel waits for and raises.
//
// Machine code carries its dependences as stall counts and counters. Where the stall counts apply, registers need
// tokens only if those leave them uncovered, or if global memory writes them: such a result may be written as late
// as the end of the window, so reading it early would be wrong and not just fast. Any other code gets a token for every
// register.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "isa/program.h"
#include "sim/sm/timed_code.h"

namespace warpsim::sm {

class Dependences {
 public:
  // `costs` is parallel to the kernel's code.
  Dependences(const isa::Kernel& kernel, std::span<const TimedOp> costs, bool stall_counts_apply);

  // `bundle` is instructions that issue as one.
  [[nodiscard]] std::vector<Token> waits(std::span<const isa::Instruction> bundle) const;
  [[nodiscard]] std::vector<Token> results(std::span<const isa::Instruction> bundle) const;
  // Ready once the instruction has read its registers.
  [[nodiscard]] static Token sources(const isa::Instruction& instruction);
  [[nodiscard]] size_t tokens() const { return first_register_token + registers_.size(); }

 private:
  static constexpr Token first_counter_token = unwatched + 1;
  static constexpr Token first_register_token = first_counter_token + isa::Control::no_counter;

  struct Tracked {
    Token token;
    bool variable = false;  // A result of variable latency is written here, which a later write must not overtake.
  };

  template <class Visit>
  void for_each_tracked(const isa::Operand& operand, Visit&& visit) const;

  std::map<std::pair<isa::Operand::Kind, uint32_t>, Tracked> registers_;
};

}  // namespace warpsim::sm
