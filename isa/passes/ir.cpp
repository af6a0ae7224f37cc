// Making values and nodes, and indexing them.
#include "isa/passes/ir.h"

#include <algorithm>

#include "isa/abi.h"

namespace warpsim::isa::passes {

Arg::Arg(std::span<const Value> words) : width(static_cast<uint8_t>(words.size())) {
  std::ranges::copy(words, values.begin());
}

Arg Arg::negated(bool really) const {
  Arg result = *this;
  result.negate = negate != really;
  return result;
}

Arg Arg::inverted(bool really) const {
  Arg result = *this;
  result.invert = invert != really;
  return result;
}

Arg Arg::with_words(const Arg& other) const {
  Arg result = *this;
  result.values = other.values;
  result.width = other.width;
  return result;
}

Function::Function() {
  immediate(0);
  fixed(Operand::Kind::pred, Operand::hardwired);
  fixed(Operand::Kind::reg, Operand::hardwired);
  fixed(Operand::Kind::reg, abi::stack_pointer);
}

Value Function::fresh(Operand::Kind kind) {
  values_.push_back({.kind = kind, .computed = true});
  return static_cast<Value>(values_.size() - 1);
}

Arg Function::fresh_words(unsigned width, Operand::Kind kind) {
  Arg result;
  result.width = static_cast<uint8_t>(width);
  for (Value& word : result.words()) word = fresh(kind);
  return result;
}

Value Function::fixed(Operand::Kind kind, uint32_t index, uint32_t bits) {
  const uint64_t key = uint64_t{static_cast<uint8_t>(kind)} << 56 | uint64_t{index & 0xffffffU} << 32 | bits;
  const auto [entry, added] = fixed_.try_emplace(key, static_cast<Value>(values_.size()));
  if (added) values_.push_back({.kind = kind, .index = index, .bits = bits});
  return entry->second;
}

Node* Function::make_copy(const Arg& to, const Arg& from, SourceLine source) {
  const Type word_type = to.width == 1 ? Type::b32 : Type::b64;
  return make({.opcode = Opcode::mov,
               .types = {values_[to[0]].predicate() ? Type::pred : word_type},
               .destinations = {to},
               .sources = {from},
               .source = source});
}

BlockId Function::add_block() {
  blocks.emplace_back();
  return static_cast<BlockId>(blocks.size() - 1);
}

uint32_t Function::add_to_frame(uint32_t bytes, uint32_t alignment) {
  const auto offset = static_cast<uint32_t>(align_up(frame_bytes, alignment));
  frame_bytes = offset + bytes;
  return offset;
}

void Function::index() {
  for (ValueInfo& info : values_) info.uses = 0;
  for (BlockId id = 0; id < blocks.size(); ++id) {
    const auto define = [&](Value value, Node* node) {
      ValueInfo& info = values_[value];
      if (!info.computed) return;
      info.definition = node;
      info.block = id;
    };
    for (const Phi& phi : blocks[id].phis) {
      define(phi.result, nullptr);
      for (const Value input : phi.inputs) ++values_[input].uses;
    }
    for (Node* node : blocks[id].nodes) {
      node->block = id;
      node->each_use([&](Value value) { ++values_[value].uses; });
      node->each_result([&](Value value) { define(value, node); });
    }
  }
}

}  // namespace warpsim::isa::passes
