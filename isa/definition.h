// An operation, defined once. Checking, decoding, its usual pipe and the reference page all derive from this.
#pragma once

#include <initializer_list>
#include <string_view>

#include "isa/decoded.h"

namespace warpsim::isa {

struct Definition {
  Opcode opcode;
  std::string_view operands;  // As the reference shows them, such as "d <- a, b".
  std::string_view summary;
  Modifiers modifiers;  // All that it may carry.
  Pipe (*pipe)(const Instruction&);
  // Picks the handler, and may set op.detail; the slots are already filled. Null if there is no such form.
  Handler (*select)(const Instruction&, Op& op);
};

// A file of related operations declares one of these at namespace scope.
struct Family {
  Family(std::string_view title, std::initializer_list<Definition> definitions);
};

const Definition& definition_of(Opcode opcode);

}  // namespace warpsim::isa
