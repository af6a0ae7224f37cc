// The tables that say what each machine instruction becomes, one for each family.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "isa/sass/translation.h"

namespace warpsim::isa::sass {

struct Form {
  // The mnemonic, with its first modifier where that picks the operation. The uniform datapath's instructions, such as
  // UIADD3, share the forms of the ordinary ones.
  std::string_view name;
  std::optional<Pipe> pipe;  // Unset: the operation's usual one.
  // The result starts as this operation, and `translate` completes it.
  Opcode opcode;
  Type type;
  void (*translate)(Translation&);
  Modifiers modifiers;
};

using Forms = std::vector<Form>;

Forms integer_forms();
Forms floating_forms();
Forms conversion_forms();
Forms move_forms();
Forms warp_forms();
Forms memory_forms();
Forms texture_forms();
Forms control_forms();

// For forms whose operands are ours, in our order: a destination, then values of the result's type and predicates.
void same_operands(Translation& t);
// The remaining operands, likewise, as sources.
void same_sources(Translation& t);
inline void no_operands(Translation& /*t*/) {}
inline void drop_operands(Translation& t) {
  while (t.operands_left() != 0) t.text();
}

// A scratch register with its number.
Operand first_active_lane(Translation& t);
// The comparison, and how it combines with a predicate.
void pass_comparison(Translation& t);
// These give the result the type that a load or store, or an atomic, names. The second returns its words.
Type take_size(Translation& t);
unsigned set_atomic_type(Translation& t);

}  // namespace warpsim::isa::sass
