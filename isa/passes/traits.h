// What the passes need to know about an operation.
#pragma once

#include <cstdint>
#include <optional>

#include "isa/passes/ir.h"
#include "isa/types.h"

namespace warpsim::isa::passes {

enum class Effect : uint8_t {
  none,        // Its results depend only on its sources, so it may be moved, shared or dropped.
  collective,  // They also depend on which lanes are active.
  load,        // They also depend on memory.
  store,       // It changes memory.
  ordered,     // No access to memory moves past it.
};

Effect effect_of(const Node& node);
inline bool is_pure(const Node& node) { return effect_of(node) == Effect::none; }
inline bool is_collective(const Node* node) { return effect_of(*node) == Effect::collective; }
// Whether a pure node may fault, and so must not run where the program would not have run it.
inline bool may_fault(const Node& node) {
  return node.opcode == Opcode::txq || (node.opcode == Opcode::ld && node.sources[0] != Arg(zero));
}

// Whether its first three sources are an address.
bool has_address(const Node& node);
// .global, .shared, .local or .const_; nothing for a generic address.
std::optional<Modifier> space_of(const Node& node);

// An unguarded 32- or 64-bit integer operation with one result and no modifier.
bool is_plain_integer(const Node& node);

// Whether the words make one operand that needs no register: an immediate, zeros, or adjacent constants.
bool is_fixed_operand(const Function& function, const Arg& arg);
// Whether they are one whole result of a node, and so in adjacent registers.
bool is_whole_result(const Function& function, const Arg& arg);

// False only if two loads, stores or atomics surely touch different bytes.
bool may_overlap(const Function& function, const Node& a, const Node& b);

inline bool is_logic(Opcode opcode) {
  return opcode == Opcode::and_ || opcode == Opcode::or_ || opcode == Opcode::xor_;
}

Modifier relation_of(const Node& comparison);
Modifier opposite(Modifier relation, Type type);
Modifier mirrored(Modifier relation);  // For integers, with the two sides swapped.

Type bit_type_of(size_t bits);  // b8 to b128.

}  // namespace warpsim::isa::passes
