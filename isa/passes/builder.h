// Writes nodes one after another, for front ends and for passes that expand a node into several.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "isa/passes/ir.h"

namespace warpsim::isa::passes {

class Builder {
 public:
  explicit Builder(Function& function) : function_(function) {}

  SourceLine source;  // Given to each node that is written.

  [[nodiscard]] Function& function() const { return function_; }
  // The nodes written since the last call.
  std::vector<Node*> take_nodes() { return std::exchange(nodes_, {}); }

  Node& emit(Node node);
  // Writes an operation with one fresh result, of its type's size (or twice that with .wide), and returns the result.
  Arg compute(Opcode opcode, Type type, std::vector<Arg> sources, Modifiers modifiers = {});
  void copy(const Arg& to, const Arg& from) { nodes_.push_back(function_.make_copy(to, from, source)); }

  Arg number(uint64_t bits, unsigned width = 1);
  Arg constant(uint32_t bank, uint32_t offset, unsigned width = 1);
  Arg special(Special which, unsigned width = 1);

  // Integer operations, as wide as `a`.
  Arg add(const Arg& a, const Arg& b) { return compute(Opcode::add, signed_type(a), {a, b}); }
  Arg mad(const Arg& a, const Arg& b, const Arg& c) { return compute(Opcode::mad, signed_type(a), {a, b, c}); }
  Arg mask(const Arg& a, uint32_t bits) { return compute(Opcode::and_, Type::b32, {a, number(bits)}); }
  Arg shift_left(const Arg& a, unsigned n) { return compute(Opcode::shl, bit_type(a), {a, number(n)}); }
  Arg shift_right(const Arg& a, unsigned n, bool is_signed = false);
  Arg select(const Arg& p, const Arg& a, const Arg& b) { return compute(Opcode::selp, bit_type(a), {a, b, p}); }
  Arg compare(Modifier relation, Type type, const Arg& a, const Arg& b);
  // The low `bits` bits of `a`, extended to `width` words.
  Arg extend(const Arg& a, unsigned bits, bool is_signed, unsigned width = 1);
  Arg convert(const Arg& a, Type to, Type from, Modifiers modifiers = {});
  // The mask of the active lanes in which `p` holds.
  Arg ballot(const Arg& p = truth) { return compute(Opcode::vote, Type::b32, {p}, {Modifier::any}); }
  // The number of the lowest set bit of a word, or 32.
  Arg lowest_bit(const Arg& a) { return compute(Opcode::clz, Type::b32, {compute(Opcode::brev, Type::b32, {a})}); }
  // A texture fetch's offsets, with four bits for each axis.
  Arg texel_offsets(std::span<const Value> offsets);

  static Type bit_type(const Arg& a) { return a.width == 1 ? Type::b32 : Type::b64; }
  static Type signed_type(const Arg& a) { return a.width == 1 ? Type::s32 : Type::s64; }

 private:
  Function& function_;
  std::vector<Node*> nodes_;
};

// Also writes blocks, as a front end does. It starts in the first block, which the front end adds.
class FlowBuilder : public Builder {
 public:
  using Builder::Builder;

  [[nodiscard]] Block& current_block() const { return function().blocks[block_]; }
  // Ends the current block. What follows goes in a new one, which only `fall_through` can lead to.
  void end_block(Node terminator, std::vector<BlockId> successors = {}, bool fall_through = false);
  void jump(BlockId target) { end_block({.opcode = Opcode::bra}, {target}); }
  void jump_if(const Arg& p, BlockId target) { end_block({.opcode = Opcode::bra, .sources = {p}}, {target}, true); }
  void continue_in(BlockId block);  // Jumps to a block that is still empty, and writes there.

 private:
  BlockId block_ = 0;
};

// The bits of an immediate of one or two words, with its integer negation or inversion applied.
std::optional<uint64_t> number_in(const Function& function, const Arg& arg);

}  // namespace warpsim::isa::passes
