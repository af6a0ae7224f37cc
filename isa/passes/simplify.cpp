// Algebra that is always worth doing: constants, identities, and negations and inversions as operand modifiers.
#include "isa/passes/simplify.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/abi.h"
#include "isa/passes/evaluate.h"
#include "isa/passes/passes.h"
#include "isa/passes/ssa.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

// The type in which the node reads its floating-point sources, if it can negate them or take their magnitude.
std::optional<Type> signed_source_type(const Node& node) {
  switch (node.opcode) {
    case Opcode::add:
    case Opcode::mul:
    case Opcode::fma:
    case Opcode::min:
    case Opcode::max:
    case Opcode::setp:
    case Opcode::div:
    case Opcode::rcp:
    case Opcode::sqrt:
    case Opcode::rsqrt:
    case Opcode::sin:
    case Opcode::cos:
    case Opcode::lg2:
    case Opcode::ex2:
      return node.type();
    case Opcode::cvt:
      return node.types[1];
    default:
      return std::nullopt;
  }
}

void fold_signs(const Rewriter& rewriter, Node& node) {
  const std::optional<Type> type = signed_source_type(node);
  if (!type || !is_float(*type)) return;
  for (Arg& arg : node.sources) {
    for (const Opcode opcode : {Opcode::neg, Opcode::abs, Opcode::neg}) {
      const Node* sign = rewriter.producer(arg, opcode);
      if (sign == nullptr || sign->type() != *type || (sign->has(Modifier::ftz) && !node.has(Modifier::ftz))) continue;
      arg = arg.with_words(sign->sources[0]).negated(opcode == Opcode::neg && !arg.absolute);
      arg.absolute |= opcode == Opcode::abs;
    }
  }
}

// Bitwise operations and selections on pairs work on each word alone.
bool split_words(Rewriter& rewriter, Node& node) {
  const bool by_word = is_logic(node.opcode) || node.opcode == Opcode::selp || node.opcode == Opcode::mov;
  if (!by_word || node.result().width != 2) return false;
  Arg result = node.result();
  for (unsigned word = 0; word < 2; ++word) {
    std::vector<Arg> sources = node.sources;
    for (Arg& source : sources) source = source.with_words(source[source.width == 2 ? word : 0]);
    result.values[word] = rewriter.compute(node.opcode, Type::b32, std::move(sources))[0];
  }
  rewriter.replace(node, result);
  return true;
}

// A word's bits that may be set.
uint32_t possible_bits(const Rewriter& rewriter, const Arg& arg, int depth = 6) {
  if (const auto number = rewriter.known(arg)) return *number;
  const Node* node = rewriter.function()[arg[0]].definition;
  if (node == nullptr || node->guarded() || !arg.plain() || depth == 0 || node->result() != arg) return ~0U;
  if (node->opcode == Opcode::ld) return is_unsigned(node->type()) ? (1ULL << bits_of(node->type())) - 1 : ~0U;
  if (!is_plain_integer(*node) || node->sources.size() < 2) return ~0U;
  const auto of = [&](size_t index) { return possible_bits(rewriter, node->sources[index], depth - 1); };
  const auto up_to = [](uint64_t most) { return static_cast<uint32_t>(std::bit_ceil(most + 1) - 1); };
  const uint64_t places = rewriter.known(node->sources[1]).value_or(32);
  switch (node->opcode) {
    case Opcode::and_:
      return of(0) & of(1);
    case Opcode::or_:
    case Opcode::xor_:
    case Opcode::selp:
    case Opcode::min:
    case Opcode::max:
      return of(0) | of(1);
    case Opcode::add:
      return up_to(uint64_t{of(0)} + of(1));
    case Opcode::shl:
      return places < 32 ? of(0) << places : ~0U;
    case Opcode::shr:
      return places < 32 && !is_signed(node->type()) ? of(0) >> places : ~0U;
    default:
      return ~0U;
  }
}

// A sign extension of what is already extended.
void fold_extension(Rewriter& rewriter, Node& node) {
  const uint64_t bits = rewriter.known(node.sources[1]).value_or(0);
  if (bits == 0 || bits >= 32 || !is_signed(node.type())) return;
  const Arg a = node.sources[0];
  const Node* load = rewriter.producer(a, Opcode::ld);
  if (const auto number = rewriter.known(a)) {
    rewriter.replace(node, rewriter.number(static_cast<int32_t>(*number << (32 - bits)) >> (32 - bits)));
  } else if (possible_bits(rewriter, a) >> (bits - 1) == 0 ||
             (load != nullptr && is_signed(load->type()) && bits_of(load->type()) <= bits)) {
    rewriter.replace(node, a);
  }
}

// For `a op b`, where b is a number.
void fold_with_number(Rewriter& rewriter, Node& node, uint64_t b) {
  const Arg a = node.sources[0];
  const uint64_t ones = a.width == 1 ? 0xffffffff : ~uint64_t{0};
  const Opcode opcode = node.opcode;
  const bool zero_is_neutral = opcode == Opcode::add || opcode == Opcode::or_ || opcode == Opcode::xor_ ||
                               opcode == Opcode::shl || opcode == Opcode::shr;
  if (a.negate) return;
  if ((b == 0 && zero_is_neutral) || (b == ones && opcode == Opcode::and_)) return rewriter.replace(node, a);
  if (opcode == Opcode::and_ && a.width == 1 && (possible_bits(rewriter, a) & ~b) == 0)
    return rewriter.replace(node, a);
  if (b == ones && opcode == Opcode::xor_) return rewriter.replace(node, a.inverted());
  if ((b == 0 && (opcode == Opcode::and_ || opcode == Opcode::mul)) || (b == ones && opcode == Opcode::or_)) {
    return rewriter.replace(node, rewriter.number(b, a.width));
  }
  if (opcode == Opcode::mul && std::has_single_bit(b)) {
    return rewriter.replace(node, rewriter.shift_left(a, std::countr_zero(b)));
  }

  // Two steps of the same kind make one.
  const Node* inner = a.plain() ? rewriter.integer_producer(a, opcode) : nullptr;
  const std::optional<uint64_t> c = inner != nullptr ? rewriter.known(inner->sources[1]) : std::nullopt;
  if (!c) return;
  if (opcode == Opcode::add || opcode == Opcode::and_) {
    const Arg both = rewriter.number(opcode == Opcode::add ? b + *c : b & *c, a.width);
    rewriter.replace(node, rewriter.compute(opcode, node.type(), {inner->sources[0], both}));
  } else if ((opcode == Opcode::shl || opcode == Opcode::shr) && inner->type() == node.type() && (b | *c) < 64) {
    node.sources = {inner->sources[0], rewriter.number(b + *c)};
  }
}

void fold_integer(Rewriter& rewriter, Node& node) {
  if (node.opcode == Opcode::add || node.opcode == Opcode::mul || node.opcode == Opcode::mad) {
    node.types[0] = Builder::signed_type(node.result());
  }
  if (node.opcode == Opcode::mad) {  // Taken apart, so that its halves can be folded and shared.
    const Arg product = rewriter.compute(Opcode::mul, node.type(), {node.sources[0], node.sources[1]});
    return rewriter.replace(node, rewriter.add(product, node.sources[2]));
  }
  if (const auto bits = node.opcode == Opcode::mov ? rewriter.known(node.sources[0]) : std::nullopt) {
    rewriter.replace(node, rewriter.number(*bits, node.result().width));
  }
  if (node.sources.size() != 2) return;
  const bool commutes = node.opcode == Opcode::add || node.opcode == Opcode::mul || is_logic(node.opcode);
  if (commutes && rewriter.known(node.sources[0])) std::swap(node.sources[0], node.sources[1]);
  const std::optional<uint64_t> b = rewriter.known(node.sources[1]);
  if (!b) return;
  node.sources[1] = rewriter.number(*b, node.sources[1].width);
  if (const auto a = rewriter.known(node.sources[0])) {
    if (const auto bits = evaluate(node, *a, *b)) rewriter.replace(node, rewriter.number(*bits, node.result().width));
  } else {
    fold_with_number(rewriter, node, *b);
  }
}

void fold_predicate_logic(Rewriter& rewriter, Node& node) {
  if (node.sources[0][0] == truth) std::swap(node.sources[0], node.sources[1]);
  const Arg a = node.sources[0];
  const Arg b = node.sources[1];
  if (b[0] != truth) return;
  if (node.opcode == Opcode::xor_) return rewriter.replace(node, a.inverted(!b.invert));
  rewriter.replace(node, b.invert == (node.opcode == Opcode::and_) ? b : a);
}

void fold_comparison(Rewriter& rewriter, Node& node) {
  const std::optional<uint64_t> a = rewriter.known(node.sources[0]);
  const std::optional<uint64_t> b = rewriter.known(node.sources[1]);
  if (const auto verdict = a && b ? decide(node, *a, *b) : std::nullopt)
    rewriter.replace(node, Arg(truth).inverted(!*verdict));
}

// A whole word at a known place in a bank is an operand.
void fold_constant_load(Rewriter& rewriter, Node& node) {
  const std::optional<uint64_t> base = rewriter.known(node.sources[0]);
  const ValueInfo place = rewriter.function()[node.sources[2][0]];
  const unsigned bytes = bytes_of(node.type());
  if (!base || bytes < 4 || (*base + place.bits) % bytes != 0 || *base + place.bits + bytes > abi::bank_bytes) return;
  rewriter.replace(node, rewriter.constant(place.index, *base + place.bits, bytes / 4));
}

// For when the factors are known, or only the low word is wanted.
void fold_wide_product(Rewriter& rewriter, Node& node) {
  const auto a = rewriter.known(node.sources[0]);
  const auto b = rewriter.known(node.sources[1]);
  if (node.opcode == Opcode::mul && a && b) {
    const bool sign = is_signed(node.type());
    rewriter.replace(node, rewriter.number(sign ? sign_extended(*a, 1) * sign_extended(*b, 1) : *a * *b, 2));
  } else if (a == 0 || b == 0) {
    rewriter.replace(node, node.opcode == Opcode::mad ? node.sources[2] : rewriter.number(0, 2));
  } else if (rewriter.function()[node.result()[1]].uses == 0) {
    const Arg addend = node.opcode == Opcode::mad ? node.sources[2][0] : zero;
    rewriter.replace(node, {rewriter.mad(node.sources[0], node.sources[1], addend)[0], undefined});
  }
}

// Sums that no longer carry, and fields that are whole words.
void fold_leftovers(Rewriter& rewriter, Node& node) {
  const std::vector<Arg>& in = node.sources;
  if (node.opcode == Opcode::add3 && in.size() == 3 && !in[0].invert && !in[1].invert && !in[2].invert) {
    rewriter.replace(node, rewriter.add(rewriter.add(in[0], in[1]), in[2]));
  } else if (node.opcode == Opcode::bfi && in[0].width == 2 && rewriter.known(in[2]) == 32 &&
             rewriter.known(in[3]) == 32) {
    rewriter.replace(node, {in[1][0], in[0][0]});
  }
}

bool is_decided(const Block& block) { return block.conditional() && block.end().sources[0][0] == truth; }

}  // namespace

void simplify_node(Rewriter& rewriter, Node& node) {
  fold_inversions(rewriter, node);
  fold_signs(rewriter, node);
  if (node.guarded() || node.destinations.size() != 1 || split_words(rewriter, node)) return;

  if (node.opcode == Opcode::selp) {
    const Arg choice = node.sources[2];
    // `t < 32 ? a + t : b + t - 32` has equal sides where shared arrays adjoin. ptxas keeps that choice, and the
    // checker needs it to tell this from an overrun.
    const bool same_number = node.sources[0] == node.sources[1] && rewriter.known(node.sources[0]);
    if (choice[0] == truth || same_number) {
      rewriter.replace(node, node.sources[choice.invert ? 1 : 0]);
    }
  } else if (node.opcode == Opcode::setp) {
    fold_comparison(rewriter, node);
  } else if (node.opcode == Opcode::ld && node.has(Modifier::const_)) {
    fold_constant_load(rewriter, node);
  } else if (node.opcode == Opcode::szext) {
    fold_extension(rewriter, node);
  } else if (node.has(Modifier::wide)) {
    fold_wide_product(rewriter, node);
  } else if (is_logic(node.opcode) && node.type() == Type::pred) {
    fold_predicate_logic(rewriter, node);
  } else if (is_plain_integer(node) && is_pure(node)) {
    fold_leftovers(rewriter, node);
    fold_integer(rewriter, node);
  }
}

void simplify(Function& function, Rewriter::Rule rule) {
  // Each round may decide just one more branch of a long chain. The rest are then left to be run.
  constexpr size_t most_values_visited = 1 << 22;
  Rewriter::run(function, rule);
  for (size_t visited = 0; visited < most_values_visited && std::ranges::any_of(function.blocks, is_decided);) {
    visited += function.value_count();
    leave_ssa(function);
    enter_ssa(function);
    Rewriter::run(function, rule);
  }
}

void simplify(Function& function) { simplify(function, simplify_node); }

}  // namespace warpsim::isa::passes
