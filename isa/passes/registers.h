// Register allocation: values are merged into variables, some are spilled, and the rest are given registers.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/passes/flow.h"
#include "isa/passes/liveness.h"

namespace warpsim::isa::passes {

inline constexpr uint32_t return_address_register = 2;

// Consecutive values that go in consecutive registers, aligned as a pair or a quad.
struct Variable {
  Value first = undefined;
  uint32_t width = 1;
  std::optional<uint32_t> pinned;  // The register that the calling convention gives it.

  [[nodiscard]] uint32_t alignment() const { return width > 2 ? 4 : width; }
};

// After `coalesce`, every computed value in the code belongs to one of these.
class Variables {
 public:
  explicit Variables(Function& function) : function_(function) {}

  Variable add(Operand::Kind kind, uint32_t width, std::optional<uint32_t> pinned = {});
  [[nodiscard]] uint32_t number_of(Value value) const { return numbers_[value]; }
  [[nodiscard]] const std::vector<Variable>& all() const { return variables_; }

 private:
  Function& function_;
  std::vector<Variable> variables_;
  std::vector<uint32_t> numbers_;
};

// Leaves SSA form, and keeps only the copies that wide operands, guards, loops and calls really need.
Variables coalesce(Function& function, const Flow& flow);

// These make at most `limit` live at once, and none live across a call that would overwrite it.
void spill_predicates(Function& function, const Flow& flow, Variables& variables, uint32_t limit);  // To registers.
void spill_registers(Function& function, const Flow& flow, Variables& variables, uint32_t limit);   // To the stack.

// Sets each value's index, and returns how many ordinary registers that took. It tries to stay within `budget`, but
// takes more rather than fail. Returns nothing if there are too few predicates.
std::optional<uint32_t> colour(Function& function, const Flow& flow, const Variables& variables, uint32_t budget);

// All of the above. Spills so as to need about `limit` registers.
uint32_t allocate_registers(Function& function, uint32_t budget, uint32_t limit);

}  // namespace warpsim::isa::passes
