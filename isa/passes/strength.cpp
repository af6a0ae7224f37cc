// Cheaper forms for operations on constants, and for booleans that have been through a variable.
#include <bit>
#include <cmath>

#include "isa/passes/evaluate.h"
#include "isa/passes/refine.h"
#include "isa/passes/simplify.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

// These two follow Granlund and Montgomery, "Division by invariant integers using multiplication". The divisor is at
// least 2, and `places` is the ceiling of its logarithm.
Arg unsigned_quotient(Builder& out, const Arg& a, uint64_t divisor, unsigned places) {
  if (std::has_single_bit(divisor)) return out.shift_right(a, places);
  const auto high_product = [&](uint64_t factor) {
    return out.compute(Opcode::mul, Type::u32, {a, out.number(factor)}, {Modifier::hi});
  };
  const uint64_t scale = uint64_t{1} << (31 + places);
  const uint64_t factor = scale / divisor + 1;
  if (factor * divisor - scale <= uint64_t{1} << (places - 1)) return out.shift_right(high_product(factor), places - 1);
  const Arg part = high_product((((uint64_t{1} << places) - divisor) << 32U) / divisor + 1);
  return out.shift_right(out.add(out.shift_right(out.add(a, part.negated()), 1), part), places - 1);
}

Arg signed_quotient(Builder& out, const Arg& a, uint64_t divisor, unsigned places) {
  const Arg sign = out.shift_right(a, 31, true);
  if (std::has_single_bit(divisor))
    return out.shift_right(out.add(a, out.shift_right(sign, 32 - places)), places, true);
  const Arg factor = out.number((uint64_t{1} << (31 + places)) / divisor + 1);
  const Arg scaled = out.add(out.compute(Opcode::mul, Type::s32, {a, factor}, {Modifier::hi}), a);
  return out.add(out.shift_right(scaled, places - 1, true), sign.negated());
}

void divide_integers(Rewriter& rewriter, Node& node) {
  const Arg a = node.sources[0];
  const bool sign = is_signed(node.type());
  const bool divides = node.opcode == Opcode::div;
  const auto value_of = [&](uint64_t bits) { return sign ? sign_extended(bits, 1) : static_cast<int64_t>(bits); };
  const int64_t divisor = value_of(rewriter.known(node.sources[1]).value_or(0));
  if (divisor <= 0) return;
  if (const auto bits = rewriter.known(a)) {
    return rewriter.replace(node, rewriter.number(divides ? value_of(*bits) / divisor : value_of(*bits) % divisor));
  }
  const auto magnitude = static_cast<uint64_t>(divisor);
  if (!divides && !sign && std::has_single_bit(magnitude))
    return rewriter.replace(node, rewriter.mask(a, magnitude - 1));
  const auto places = static_cast<unsigned>(std::bit_width(magnitude - 1));
  const Arg quotient = divisor == 1 ? a : (sign ? signed_quotient : unsigned_quotient)(rewriter, a, magnitude, places);
  rewriter.replace(node, divides ? quotient : rewriter.mad(quotient, rewriter.number(-magnitude), a));
}

// A power of two has an exact reciprocal.
void divide_singles(Rewriter& rewriter, Node& node) {
  const auto bits = node.sources[1].plain() ? rewriter.known(node.sources[1]) : std::nullopt;
  const auto divisor = std::bit_cast<float>(static_cast<uint32_t>(bits.value_or(0)));
  int exponent = 0;
  if (std::abs(std::frexp(divisor, &exponent)) != 0.5F || !std::isnormal(divisor) || !std::isnormal(1 / divisor))
    return;
  node.opcode = Opcode::mul;
  node.sources[1] = rewriter.number(std::bit_cast<uint32_t>(1 / divisor));
}

// Only of integers that a float holds exactly.
void convert_integer(Rewriter& rewriter, Node& node) {
  constexpr uint64_t exact = 1 << 24;
  const uint64_t value = rewriter.known(node.sources[0]).value_or(exact);
  if (value < exact) rewriter.replace(node, rewriter.number(std::bit_cast<uint32_t>(static_cast<float>(value))));
}

// A comparison of a choice between two numbers is the choice's own predicate, or its opposite.
void compare_choice(Rewriter& rewriter, Node& node) {
  const Node* choice = rewriter.producer(node.sources[0], Opcode::selp);
  const auto b = rewriter.known(node.sources[1]);
  if (choice == nullptr || !b || !node.sources[0].plain()) return;
  const auto verdict = [&](size_t side) {
    const auto a = rewriter.known(choice->sources[side]);
    return a ? decide(node, *a, *b) : std::nullopt;
  };
  const std::optional<bool> if_true = verdict(0);
  if (if_true && verdict(1) == !*if_true) rewriter.replace(node, choice->sources[2].inverted(!*if_true));
}

void reduce_node(Rewriter& rewriter, Node& node) {
  const auto is_word = [](Type type) { return type == Type::u32 || type == Type::s32; };
  if ((node.opcode == Opcode::div || node.opcode == Opcode::rem) && is_word(node.type())) {
    divide_integers(rewriter, node);
  } else if (node.opcode == Opcode::div && node.type() == Type::f32) {
    divide_singles(rewriter, node);
  } else if (node.opcode == Opcode::cvt && node.type() == Type::f32 && is_word(node.types[1])) {
    convert_integer(rewriter, node);
  } else if (node.opcode == Opcode::setp && node.destinations.size() == 1) {
    compare_choice(rewriter, node);
  }
}

}  // namespace

void reduce_strength(Function& function) {
  simplify(function, [](Rewriter& rewriter, Node& node) {
    if (!node.guarded()) reduce_node(rewriter, node);
    simplify_node(rewriter, node);
  });
}

}  // namespace warpsim::isa::passes
