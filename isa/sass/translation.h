// One machine instruction being translated. A form's function reads its modifiers and operands, and builds `result`.
// Whatever it leaves unread has a meaning that we do not know, and so is refused.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/instruction.h"
#include "isa/sass/layout.h"

namespace warpsim::isa::sass {

template <typename Meaning>
using Spellings = std::initializer_list<std::pair<std::string_view, Meaning>>;

struct Address {
  Operand base = Operand::zero();
  Operand second = Operand::zero();
  Operand offset = Operand::immediate(0);
};

// An instruction that helps to give a machine instruction's meaning, and costs nothing.
struct Helper {
  Opcode opcode;
  Modifiers modifiers;
  std::array<Type, 4> types;
  std::vector<Operand> destinations;
  std::vector<Operand> sources;
};

class Translation {
 public:
  // Registers from `first_scratch` on are free for helpers.
  Translation(const Statement& statement, const PlacedFunction& function, Layout& layout, uint32_t first_scratch);

  Instruction result;  // The one instruction that counts as an issue. Its labels hold addresses, not indices.

  // Modifiers. These read one wherever it stands.
  [[nodiscard]] std::string_view mnemonic() const { return mnemonic_; }
  [[nodiscard]] std::string_view next_modifier() const { return modifiers_.empty() ? "" : modifiers_.front(); }
  bool take(std::string_view modifier);
  template <typename Meaning>
  std::optional<Meaning> take(Spellings<Meaning> spellings) {
    for (const auto& [spelling, meaning] : spellings) {
      if (take(spelling)) return meaning;
    }
    return std::nullopt;
  }
  // For hints and other modifiers that change nothing that we model.
  void ignore(std::initializer_list<std::string_view> modifiers);
  // Gives the result those of `modifiers` that are present, spelt as ours are but in capitals. True if any was.
  bool pass(std::initializer_list<Modifier> modifiers);
  // Gives the result the meaning of the one that is present, or else `otherwise`.
  void choose(Spellings<Modifier> spellings, std::optional<Modifier> otherwise = std::nullopt);
  // The first modifier that names one of `types`.
  std::optional<Type> take_type(std::initializer_list<Type> types);

  // Operands. These read them in order.
  [[nodiscard]] size_t operands_left() const { return operands_.size() - next_; }
  [[nodiscard]] std::string_view peek() const;
  [[nodiscard]] bool at_predicate() const;
  std::string_view text();
  // Removes a suffix, such as the ROW of "R4.ROW", from the next operand.
  bool take_suffix(std::string_view suffix);
  Operand value(Type type = Type::b32);
  Operand registers(unsigned count);
  Operand predicate();
  Operand barrier();
  Operand label();
  // "[R2.64+UR4+0x10]", or "c[0x3][R2+0x10]", whose offset is a constant operand.
  Address address(bool wide);

  // Building.
  void write(const Operand& destination) { result.destinations.push_back(destination); }
  void read(std::initializer_list<Operand> sources);
  void read(const Address& address) { read({address.base, address.second, address.offset}); }
  // Makes the result another operation, with no modifiers and the same destinations.
  void become(Opcode opcode, Type type, std::vector<Operand> sources);
  // Helpers run under the result's guard, as it is when they are added.
  void before(Helper helper);
  void after(Helper helper);
  // Adds a helper, before the result, that computes a scratch value.
  Operand compute(Opcode opcode, const Modifiers& modifiers, Type type, std::vector<Operand> sources);
  // The result runs only where `condition` holds too.
  void narrow_guard(const Operand& condition);
  // The result issues only once the counter with this number is zero.
  void wait_for(std::string_view counter);
  Operand scratch(unsigned words = 1);
  Operand scratch_predicate();
  // Where BAR.RED leaves its result for B2R.
  [[nodiscard]] Operand barrier_result(bool is_predicate) const {
    return is_predicate ? Operand::pred(predicate_count - 1) : Operand::reg(first_scratch_);
  }
  [[nodiscard]] Layout& layout() const { return layout_; }

  // Appends the helpers and the result.
  void finish(std::vector<Instruction>& code);

 private:
  [[nodiscard]] uint64_t encoded(unsigned first_bit, unsigned bits) const;
  [[nodiscard]] Instruction instruction_for(Helper helper) const;
  Operand literal(std::string_view token, Type type);
  Operand adjustable(uint8_t width);

  const Statement& statement_;
  const PlacedFunction& function_;
  Layout& layout_;
  uint32_t first_scratch_;
  uint32_t scratch_used_ = 1;
  uint32_t scratch_predicates_used_ = 0;
  std::string_view mnemonic_;
  std::vector<std::string_view> modifiers_;
  std::vector<std::string> operands_;
  size_t next_ = 0;
  std::vector<Instruction> before_;
  std::vector<Instruction> after_;
};

// Refuses the instruction unless `known`.
void require(bool known, std::string_view what = "this form");

inline bool is_zero(const Operand& operand) { return operand.is_register() && operand.index == Operand::hardwired; }

inline bool is_true(const Operand& predicate) { return predicate.index == Operand::hardwired && !predicate.invert; }

// One word of a range of registers.
inline Operand word_of(Operand range, unsigned word) {
  range.width = 1;
  if (!is_zero(range)) range.index += word;
  return range;
}

}  // namespace warpsim::isa::sass
