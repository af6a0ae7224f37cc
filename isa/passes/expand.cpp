// The short sequences that ptxas writes in line. As separate instructions they can be shared, hoisted and interleaved,
// and the multiply that ends an approximate division can be fused with an add, as it is there.
#include <bit>
#include <cmath>

#include "isa/passes/passes.h"
#include "isa/passes/rewriter.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

class Expander {
 public:
  Expander(Rewriter& rewriter, Node& node) : out_(rewriter), node_(node), flushes_(node.has(Modifier::ftz)) {}

  // The hardware's approximations flush subnormals, so those are scaled into range, and the result scaled back.
  Arg function() {
    const Arg x = node_.sources[0];
    if (node_.opcode == Opcode::ex2) {
      const Arg tiny = out_.compare(Modifier::lt, Type::f32, x, real(-126));
      const Arg y = approximate(Opcode::ex2, scaled_if(tiny, x, 0.5F));
      return out_.select(tiny, times(y, y), y);
    }
    const Arg tiny = is_tiny(x);
    const Arg y = approximate(node_.opcode, scaled_if(tiny, x, 0x1p24F));
    if (node_.opcode == Opcode::lg2) return out_.select(tiny, out_.compute(Opcode::add, Type::f32, {y, real(-24)}), y);
    return scaled_if(tiny, y, node_.opcode == Opcode::sqrt ? 0x1p-12F : 0x1p12F);
  }

  void float_division() {
    Arg a = node_.sources[0];
    Arg b = node_.sources[1];
    const float known = std::bit_cast<float>(static_cast<uint32_t>(out_.known(b).value_or(0)));
    const bool folds = std::isnormal(known) && std::isnormal(1 / known);
    const auto scale_both = [&](const Arg& condition, float factor) {
      a = scaled_if(condition, a, factor);
      b = scaled_if(condition, b, factor);
    };
    if (!folds && node_.has(Modifier::full)) {
      scale_both(out_.compare(Modifier::gt, Type::f32, magnitude(b), real(0x1p126F)), 0.25F);
    }
    if (!folds && !flushes_) scale_both(is_tiny(node_.sources[1]), 0x1p24F);
    node_.sources = {folds ? real(1 / known) : approximate(Opcode::rcp, b), a};
    node_.opcode = Opcode::mul;
    node_.modifiers = flushing();
    node_.contractible = true;
  }

  // By a reciprocal in fixed point, which depends only on the divisor. The quotient is then at most 2 too small.
  Arg integer_division() {
    const bool sign = is_signed(node_.type());
    const auto absolute = [&](const Arg& x) { return sign ? out_.compute(Opcode::abs, Type::s32, {x}) : x; };
    const Arg a = absolute(node_.sources[0]);
    const Arg b = absolute(node_.sources[1]);
    const Arg inverse = approximate(Opcode::rcp, out_.convert(b, Type::f32, Type::u32, {Modifier::rp}));
    const Arg guess =
        out_.convert(out_.add(inverse, out_.number(0x0ffffffe)), Type::u32, Type::f32, {Modifier::rzi, Modifier::ftz});
    const Arg minus_b = out_.add(b.negated(), zero);
    const Arg error = out_.compute(Opcode::mul, Type::s32, {minus_b, guess});
    const Arg better = out_.compute(Opcode::mad, Type::u32, {guess, error, guess}, {Modifier::hi});

    Arg quotient = out_.compute(Opcode::mul, Type::u32, {better, a}, {Modifier::hi});
    Arg remainder = out_.mad(minus_b, quotient, a);
    for (int step = 0; step < 2; ++step) {
      const Arg short_by_one = out_.compare(Modifier::ge, Type::u32, remainder, b);
      quotient = out_.select(short_by_one, out_.add(quotient, out_.number(1)), quotient);
      remainder = out_.select(short_by_one, out_.add(remainder, b.negated()), remainder);
    }
    const bool divides = node_.opcode == Opcode::div;
    Arg result = divides ? quotient : remainder;
    if (sign) {
      const Arg signs = divides ? out_.compute(Opcode::xor_, Type::b32, node_.sources) : node_.sources[0];
      result =
          out_.select(out_.compare(Modifier::lt, Type::s32, signs, zero), out_.add(result.negated(), zero), result);
    }
    return out_.select(out_.compare(Modifier::ne, Type::u32, node_.sources[1], zero), result, out_.number(0xffffffff));
  }

 private:
  Arg real(float value) { return out_.number(std::bit_cast<uint32_t>(value)); }
  Arg magnitude(const Arg& x) { return out_.compute(Opcode::abs, Type::f32, {x}); }
  Arg is_tiny(const Arg& x) { return out_.compare(Modifier::lt, Type::f32, magnitude(x), real(0x1p-126F)); }
  [[nodiscard]] Modifiers flushing() const { return flushes_ ? Modifiers{Modifier::ftz} : Modifiers{}; }
  Arg times(const Arg& a, const Arg& b) { return out_.compute(Opcode::mul, Type::f32, {a, b}, flushing()); }
  Arg scaled_if(const Arg& p, const Arg& x, float factor) { return out_.select(p, times(x, real(factor)), x); }
  Arg approximate(Opcode opcode, const Arg& x) {
    return out_.compute(opcode, Type::f32, {x}, {Modifier::approx, Modifier::ftz});
  }

  Rewriter& out_;
  Node& node_;
  bool flushes_;
};

// There are no 16-bit integer operations. Those that look at high bits extend their sources first.
void widen_short(Rewriter& rewriter, Node& node) {
  const bool sign = is_signed(node.type());
  switch (node.opcode) {
    case Opcode::shr:
      node.sources[0] = rewriter.extend(node.sources[0], 16, sign);
      break;
    case Opcode::abs:
    case Opcode::min:
    case Opcode::max:
    case Opcode::setp: {
      const bool ordered = !node.modifiers.has_any({Modifier::eq, Modifier::ne});
      for (Arg& source : std::span(node.sources).first(node.opcode == Opcode::abs ? 1 : 2)) {
        source = rewriter.extend(source, 16, sign && ordered);
      }
      break;
    }
    case Opcode::add:
    case Opcode::mul:
    case Opcode::mad:
    case Opcode::shl:
    case Opcode::mov:
    case Opcode::and_:
    case Opcode::or_:
    case Opcode::xor_:
      if (node.modifiers.empty()) break;
      return;
    default:
      return;
  }
  const bool by_bits = is_untyped(node.type()) && node.opcode != Opcode::shr;
  node.types[0] = by_bits ? Type::b32 : sign ? Type::s32 : Type::u32;
}

void expand_node(Rewriter& rewriter, Node& node) {
  if (is_integer(node.type()) && bits_of(node.type()) == 16) widen_short(rewriter, node);
  const bool divides = node.opcode == Opcode::div || node.opcode == Opcode::rem;
  if (divides && is_plain_integer(node) && bits_of(node.type()) == 32) {
    return rewriter.replace(node, Expander(rewriter, node).integer_division());
  }
  if (node.type() != Type::f32) return;
  if (node.opcode == Opcode::div && node.modifiers.has_any({Modifier::approx, Modifier::full})) {
    return Expander(rewriter, node).float_division();
  }
  const bool scales = node.opcode == Opcode::sqrt || node.opcode == Opcode::rsqrt || node.opcode == Opcode::lg2 ||
                      node.opcode == Opcode::ex2;
  if (scales && node.modifiers == Modifiers{Modifier::approx})
    rewriter.replace(node, Expander(rewriter, node).function());
}

}  // namespace

void expand(Function& function) { Rewriter::run(function, expand_node); }

}  // namespace warpsim::isa::passes
