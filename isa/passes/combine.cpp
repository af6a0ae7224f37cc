// Instruction selection: mad, lea, add3 and lop3, and comparisons that also combine.
#include <algorithm>
#include <unordered_set>

#include "isa/passes/passes.h"
#include "isa/passes/rewriter.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

bool is_word_operation(const Node& node) { return is_plain_integer(node) && bits_of(node.type()) == 32; }

size_t count_fixed(const Rewriter& rewriter, const std::vector<Arg>& args) {
  return std::ranges::count_if(args, [&](const Arg& arg) { return arg[0] != zero && rewriter.known(arg); });
}

void become(Node& node, Opcode opcode, std::vector<Arg> sources) {
  node.opcode = opcode;
  node.sources = std::move(sources);
}

bool fuse_scaled_term(Rewriter& rewriter, Node& node, const Arg& term, const Arg& other) {
  const Node* inner = rewriter.function()[term[0]].definition;
  if (inner == nullptr || !is_word_operation(*inner) || inner->sources.size() != 2 || !inner->sources[0].plain() ||
      rewriter.flow().loop_of(inner->block) != rewriter.flow().loop_of(node.block)) {
    return false;
  }
  const Arg a = inner->sources[0];
  const std::optional<uint64_t> b = rewriter.known(inner->sources[1]);
  const bool dies = rewriter.dies_in(term, node);
  if (inner->opcode == Opcode::mul && (!term.negate || b) &&
      (dies || count_fixed(rewriter, {inner->sources[1], other}) < 2)) {
    become(node, Opcode::mad, {a, term.negate ? rewriter.number(-*b) : inner->sources[1], other});
    return true;
  }
  if (!b || *b == 0 || *b >= 32 || (term.negate && other.negate)) return false;
  if (inner->opcode == Opcode::shl) {
    become(node, Opcode::lea, {a.negated(term.negate), other, zero, rewriter.number(*b)});
    node.types = {Type::u32};
  } else if (inner->opcode == Opcode::shr && dies && term.plain()) {
    become(node, Opcode::lea, {a, other, zero, rewriter.number(32 - *b)});
    node.modifiers = {Modifier::hi};
    node.types = inner->types;
  }
  return node.opcode == Opcode::lea;
}

void fuse_sum(Rewriter& rewriter, Node& node) {
  const std::array terms{node.sources[0], node.sources[1]};
  // A term that has no other use goes first, since fusing it saves an instruction.
  const size_t first = rewriter.dies_in(terms[0], node) ? 0 : 1;
  for (const size_t side : {first, 1 - first}) {
    if (fuse_scaled_term(rewriter, node, terms[side], terms[1 - side])) return;
  }
  for (size_t side = 0; side < 2; ++side) {
    const Node* inner = rewriter.integer_producer(terms[side], Opcode::add);
    if (inner == nullptr || !rewriter.dies_in(terms[side], node)) continue;
    const bool negate = terms[side].negate;
    const std::vector sources{inner->sources[0].negated(negate), inner->sources[1].negated(negate), terms[1 - side]};
    if (count_fixed(rewriter, sources) < 2) return become(node, Opcode::add3, sources);
  }
}

// The truth table of up to three words.
class Logic {
 public:
  // The bits of the table for `arg`, as an input or else by its own inputs. Nothing if there are too many.
  std::optional<uint8_t> of(const Arg& arg, const Node* expansion) {
    const std::optional<uint8_t> table = expansion != nullptr ? of(*expansion, {}) : input(arg[0]);
    return table && arg.invert ? std::optional<uint8_t>(~*table) : table;
  }

  std::optional<uint8_t> of(const Node& node, std::array<const Node*, 3> expansions) {
    std::array<uint8_t, 3> terms{};
    for (size_t index = 0; index < std::min<size_t>(node.sources.size(), 3); ++index) {
      const std::optional<uint8_t> term = of(node.sources[index], expansions[index]);
      if (!term) return std::nullopt;
      terms[index] = *term;
    }
    const uint32_t table = node.opcode == Opcode::and_   ? 0xc0
                           : node.opcode == Opcode::or_  ? 0xfc
                           : node.opcode == Opcode::xor_ ? 0x3c
                                                         : function_[node.sources[3][0]].bits;
    uint8_t result = 0;
    for (unsigned bit = 0; bit < 8; ++bit) {
      const unsigned row = (terms[0] >> bit & 1) << 2 | (terms[1] >> bit & 1) << 1 | (terms[2] >> bit & 1);
      result |= (table >> row & 1) << bit;
    }
    return result;
  }

  explicit Logic(const Function& function) : function_(function) {}

  std::vector<Arg> inputs;

 private:
  std::optional<uint8_t> input(Value value) {
    constexpr std::array<uint8_t, 3> columns{0xf0, 0xcc, 0xaa};
    if (value == zero) return 0;
    const size_t index = std::ranges::find(inputs, Arg(value)) - inputs.begin();
    if (index == columns.size()) return std::nullopt;
    if (index == inputs.size()) inputs.emplace_back(value);
    return columns[index];
  }

  const Function& function_;
};

bool is_word_logic(const Rewriter& rewriter, const Node* node) {
  return node != nullptr && is_word_operation(*node) &&
         (is_logic(node->opcode) || (node->opcode == Opcode::lop3 && rewriter.known(node->sources[3])));
}

// Makes the node a lop3, if it and the expansions have few enough inputs.
bool make_lop3(Rewriter& rewriter, Node& node, std::array<const Node*, 3> expansions) {
  Logic logic(rewriter.function());
  const std::optional<uint8_t> table = logic.of(node, expansions);
  if (!table || (expansions != decltype(expansions){} && count_fixed(rewriter, logic.inputs) > 1)) return false;
  logic.inputs.resize(3);
  logic.inputs.push_back(rewriter.number(*table));
  become(node, Opcode::lop3, logic.inputs);
  return true;
}

void fuse_logic(Rewriter& rewriter, Node& node) {
  for (size_t index = 0; index < std::min<size_t>(node.sources.size(), 3); ++index) {
    const Arg term = node.sources[index];
    std::array<const Node*, 3> expansions{};
    expansions[index] = rewriter.function()[term[0]].definition;
    if (!is_word_logic(rewriter, expansions[index]) || !rewriter.dies_in(term, node)) continue;
    if (make_lop3(rewriter, node, expansions)) return fuse_logic(rewriter, node);
  }
}

// A lop3 also says whether its result is zero.
void fuse_zero_test(Rewriter& rewriter, Node& test) {
  const bool is_equality = test.modifiers == Modifiers{Modifier::eq} || test.modifiers == Modifiers{Modifier::ne};
  if (!is_equality || test.sources[1] != zero || !is_integer(test.type()) || bits_of(test.type()) != 32) return;
  const Node* logic = rewriter.function()[test.sources[0][0]].definition;
  if (!is_word_logic(rewriter, logic)) return;
  Node fused = *logic;
  make_lop3(rewriter, fused, {});
  const Value nonzero = rewriter.function().fresh(Operand::Kind::pred);
  fused.destinations = {zero, nonzero};
  fused.sources.push_back(never);
  rewriter.emit(std::move(fused));
  rewriter.replace(test, Arg(nonzero).inverted(test.has(Modifier::eq)));
}

void fuse_comparison(Rewriter& rewriter, Node& node) {
  for (const size_t side : {1, 0}) {
    const Arg term = node.sources[side];
    const Node* test = rewriter.producer(term, Opcode::setp);
    if (test == nullptr || test->destinations.size() != 1 || !rewriter.dies_in(term, node)) continue;
    if (test->sources.size() > 2 && (test->sources[2] != truth || !test->has(Modifier::and_) || term.invert)) continue;
    Modifiers modifiers = test->modifiers;
    modifiers.remove(Modifier::and_);
    modifiers.remove(relation_of(*test));
    modifiers.add(term.invert ? opposite(relation_of(*test), test->type()) : relation_of(*test));
    modifiers.add(node.opcode == Opcode::and_  ? Modifier::and_
                  : node.opcode == Opcode::or_ ? Modifier::or_
                                               : Modifier::xor_);
    std::vector<Arg> sources = test->sources;
    sources.resize(std::max<size_t>(sources.size(), 3));
    sources[2] = node.sources[1 - side];
    become(node, Opcode::setp, std::move(sources));
    node.modifiers = modifiers;
    node.types = test->types;
    return;
  }
}

void fuse_saturation(Rewriter& rewriter, Node& node) {
  const Node* inner = rewriter.function()[node.sources[0][0]].definition;
  if (node.types[0] != Type::f32 || node.types[1] != Type::f32 || node.modifiers != Modifiers{Modifier::sat} ||
      inner == nullptr || inner->type() != Type::f32 || inner->guarded() || !node.sources[0].plain() ||
      !rewriter.dies_in(node.sources[0], node)) {
    return;
  }
  if (inner->opcode != Opcode::add && inner->opcode != Opcode::mul && inner->opcode != Opcode::fma) return;
  become(node, inner->opcode, inner->sources);
  node.modifiers = node.modifiers | inner->modifiers;
  node.types = inner->types;
}

void fuse_shift_mask(Rewriter& rewriter, Node& node) {
  const Node* mask = rewriter.integer_producer(node.sources[1], Opcode::and_);
  if (mask == nullptr || rewriter.known(mask->sources[1]) != 31 || !mask->sources[0].plain()) return;
  if (node.opcode == Opcode::shr && is_signed(node.type())) return;
  const bool left = node.opcode == Opcode::shl;
  become(node, Opcode::shf, {left ? zero : node.sources[0], left ? node.sources[0] : zero, mask->sources[0]});
  node.modifiers = {left ? Modifier::l : Modifier::r, Modifier::wrap};
  node.types = {Type::b32};
}

// Operations on halves read either half of a register.
void fuse_high_halves(const Rewriter& rewriter, Node& node) {
  const Type read = node.types[node.opcode == Opcode::cvt || node.opcode == Opcode::set ? 1 : 0];
  if (node.opcode >= Opcode::p2r || node.opcode == Opcode::mov || (read != Type::f16 && read != Type::bf16)) return;
  for (Arg& source : node.sources) {
    const Node* shift = rewriter.integer_producer(source, Opcode::shr);
    if (shift == nullptr || source.high_half || rewriter.known(shift->sources[1]) != 16) continue;
    source = source.with_words(shift->sources[0]);
    source.high_half = true;
  }
}

void combine_node(Rewriter& rewriter, Node& node) {
  fuse_high_halves(rewriter, node);
  if (node.guarded() || node.destinations.size() != 1) return;
  if (node.opcode == Opcode::setp) return fuse_zero_test(rewriter, node);
  if (node.opcode == Opcode::cvt) return fuse_saturation(rewriter, node);
  if (is_logic(node.opcode) && node.type() == Type::pred) return fuse_comparison(rewriter, node);
  if (!is_word_operation(node)) return;
  if (node.opcode == Opcode::add) return fuse_sum(rewriter, node);
  if (node.opcode == Opcode::shl || node.opcode == Opcode::shr) return fuse_shift_mask(rewriter, node);
  if (is_word_logic(rewriter, &node)) fuse_logic(rewriter, node);
}

// sm_90 takes the minimum or maximum of a sum, or of three; combines three predicates; and branches on two.
bool absorbs(const Node& node, const Node& part) {
  if ((node.opcode == Opcode::min || node.opcode == Opcode::max) && is_word_operation(node)) {
    return is_word_operation(part) &&
           (part.opcode == Opcode::add || (part.opcode == node.opcode && part.types == node.types));
  }
  const bool combines_predicates = is_logic(node.opcode) && node.type() == Type::pred;
  return (combines_predicates || node.opcode == Opcode::bra) && is_logic(part.opcode) && part.type() == Type::pred;
}

}  // namespace

void bundle(Function& function) {
  for (const Block& block : function.blocks) {
    std::unordered_set<const Node*> wholes;
    for (const Node* node : block.nodes) {
      for (const Arg& source : node->sources) {
        Node* part = function[source[0]].definition;
        if (part == nullptr || part->block != node->block || function[source[0]].uses != 1 || wholes.contains(part))
          continue;
        if (!absorbs(*node, *part)) continue;
        part->free = true;
        wholes.insert(node);
        break;
      }
    }
  }
}

void combine(Function& function) {
  Rewriter::run(function, [](Rewriter& rewriter, Node& node) {
    fold_inversions(rewriter, node);
    combine_node(rewriter, node);
  });
}

}  // namespace warpsim::isa::passes
