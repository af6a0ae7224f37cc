// An operation, defined once. Checking, decoding, its usual pipe and the reference page all derive from this.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "isa/decoded.h"

namespace warpsim::isa {

// Picks the handler, and may set op.detail; the slots are already filled. Null if there is no such form. It may also
// throw std::invalid_argument, to which `decode` adds the place.
using Selector = Handler (*)(const Instruction&, Op& op);

class Types {
 public:
  constexpr Types(std::initializer_list<Type> types) {
    for (const Type type : types) bits_ |= uint64_t{1} << static_cast<unsigned>(type);
  }

  [[nodiscard]] constexpr bool has(Type type) const { return (bits_ >> static_cast<unsigned>(type) & 1) != 0; }
  [[nodiscard]] constexpr Types operator|(Types others) const {
    others.bits_ |= bits_;
    return others;
  }

 private:
  uint64_t bits_ = 0;
};

// One way to use an operation: with one of `types` as its first, all of `needs`, and any of `allows`.
struct Form {
  Types types;
  Selector select;
  std::initializer_list<Modifier> needs;
  std::initializer_list<Modifier> allows;
};

struct Definition {
  Opcode opcode;
  // As the reference shows them, such as "d [p] <- a, b". `decode` checks their number and kinds against this:
  // p, q, x and y are predicates; `label`, `barrier` and `special` are what they say; `table` is a number; ADDR is
  // three values; a name with " or " in it may be anything; and the rest are values, or predicates if the type is
  // .pred.
  std::string_view operands;
  std::string_view summary;
  Modifiers modifiers;  // All that it may carry.
  Pipe (*pipe)(const Instruction&);
  Selector select;
};

// A definition that is a table of forms. The first that fits, and whose selector finds a handler, is used.
Definition define(Opcode opcode, std::string_view operands, std::string_view summary, Pipe (*pipe)(const Instruction&),
                  std::initializer_list<Form> forms);

// All that an operation's forms take; none if it has no table.
Types types_of(Opcode opcode);

// For an operation whose pipe is always the same.
template <Pipe pipe>
Pipe on(const Instruction& /*instruction*/) {
  return pipe;
}

// A file of related operations declares one of these at namespace scope.
struct Family {
  // Whether its handlers negate, invert, and take the absolute value or a half of, the values that they read.
  enum class Sources : uint8_t { plain, adjustable };

  Family(std::string_view heading, std::initializer_list<Definition> members, Sources reads = Sources::plain);
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;

  std::string_view title;
  std::vector<Definition> definitions;
  Sources sources;
};

// These throw std::invalid_argument for an operation that no family defines.
const Family& family_of(Opcode opcode);
const Definition& definition_of(Opcode opcode);

// In the order of their opcodes.
std::vector<const Family*> families();

// Throws unless each value that is present has the given number of words. 0 skips an operand.
// The zero register fits any width, and an immediate one or two words.
void expect_widths(const Instruction& instruction, std::initializer_list<unsigned> destinations,
                   std::initializer_list<unsigned> sources);

// Definition::operands, taken apart.
struct OperandList {
  enum class Role : uint8_t { value, immediate, address, predicate, label, barrier, special, any };

  std::vector<Role> roles;  // ADDR is `address`, and then two values.
  size_t required = 0;
};
const OperandList& destinations_of(Opcode opcode);
const OperandList& sources_of(Opcode opcode);

// The widest operand: A of the largest f64 mma.
inline constexpr unsigned max_operand_words = 16;

}  // namespace warpsim::isa
