// Writing nodes.
#include "isa/passes/builder.h"

#include "isa/passes/traits.h"

namespace warpsim::isa::passes {

Node& Builder::emit(Node node) {
  node.source = source;
  nodes_.push_back(function_.make(std::move(node)));
  return *nodes_.back();
}

Arg Builder::compute(Opcode opcode, Type type, std::vector<Arg> sources, Modifiers modifiers) {
  const bool predicate = type == Type::pred || opcode == Opcode::setp;
  const unsigned width = modifiers.has(Modifier::wide) ? bits_of(type) / 16 : words_of(type);
  const Arg result = predicate ? Arg(function_.fresh(Operand::Kind::pred)) : function_.fresh_words(width);
  Node& node = emit({.opcode = opcode,
                     .modifiers = modifiers,
                     .types = {type},
                     .destinations = {result},
                     .sources = std::move(sources)});
  for (const Value value : result.words()) function_[value].definition = &node;
  return result;
}

Arg Builder::number(uint64_t bits, unsigned width) {
  Arg result;
  result.width = static_cast<uint8_t>(width);
  result.values[0] = function_.immediate(static_cast<uint32_t>(bits));
  if (width > 1) result.values[1] = function_.immediate(static_cast<uint32_t>(bits >> 32));
  return result;
}

Arg Builder::constant(uint32_t bank, uint32_t offset, unsigned width) {
  Arg result;
  result.width = static_cast<uint8_t>(width);
  for (unsigned word = 0; word < width; ++word) result.values[word] = function_.constant(bank, offset + 4 * word);
  return result;
}

Arg Builder::special(Special which, unsigned width) {
  const Arg result = function_.fresh_words(width);
  Node& read = emit({.opcode = Opcode::s2r,
                     .destinations = {result},
                     .sources = {function_.fixed(Operand::Kind::special, static_cast<uint32_t>(which))}});
  // The mark is for the passes alone, and keeps a timer where it is read.
  if (which >= Special::clock && which <= Special::globaltimer_hi) read.modifiers.add(Modifier::volatile_);
  return result;
}

Arg Builder::shift_right(const Arg& a, unsigned n, bool is_signed) {
  const Type unsigned_type = a.width == 1 ? Type::u32 : Type::u64;
  return compute(Opcode::shr, is_signed ? signed_type(a) : unsigned_type, {a, number(n)});
}

Arg Builder::compare(Modifier relation, Type type, const Arg& a, const Arg& b) {
  return compute(Opcode::setp, type, {a, b}, {relation});
}

Arg Builder::extend(const Arg& a, unsigned bits, bool is_signed, unsigned width) {
  if (bits >= 32 * width) return Arg(a.words().first(width));
  Arg low = a[0];
  if (bits < 32) {
    low = is_signed ? compute(Opcode::szext, Type::s32, {low, number(bits)}, {Modifier::clamp})
                    : mask(low, (1U << bits) - 1);
  }
  if (width == 1) return low;
  return {low[0], is_signed ? shift_right(low, 31, true)[0] : zero};
}

Arg Builder::convert(const Arg& a, Type to, Type from, Modifiers modifiers) {
  const Arg result = function_.fresh_words(words_of(to));
  emit({Opcode::cvt, modifiers, {to, from}, {result}, {a}});
  return result;
}

Arg Builder::texel_offsets(std::span<const Value> offsets) {
  Arg packed = zero;
  for (unsigned axis = 0; axis < offsets.size(); ++axis)
    packed = add(packed, shift_left(mask(offsets[axis], 0xf), 4 * axis));
  return packed;
}

void FlowBuilder::end_block(Node terminator, std::vector<BlockId> successors, bool fall_through) {
  emit(std::move(terminator));
  const BlockId next = function().add_block();
  if (fall_through) successors.push_back(next);
  Block& block = function().blocks[std::exchange(block_, next)];
  block.nodes = take_nodes();
  block.successors = std::move(successors);
}

void FlowBuilder::continue_in(BlockId block) {
  jump(block);
  block_ = block;
}

std::optional<uint64_t> number_in(const Function& function, const Arg& arg) {
  if (arg.width > 2 || arg.absolute || arg.high_half) return std::nullopt;
  uint64_t bits = 0;
  for (unsigned word = 0; word < arg.width; ++word) {
    const ValueInfo& info = function[arg[word]];
    if (info.kind != Operand::Kind::immediate) return std::nullopt;
    bits |= uint64_t{info.bits} << (32 * word);
  }
  if (arg.invert) bits = ~bits;
  if (arg.negate) bits = -bits;
  return arg.width == 1 ? static_cast<uint32_t>(bits) : bits;
}

}  // namespace warpsim::isa::passes
