// The lengths of ptxas's sequences, counted in its output for one operation at a time, along the usual path.
#include "isa/passes/cost.h"

#include <algorithm>

#include "isa/passes/builder.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

Cost sequence(Pipe pipe, uint16_t issues, uint16_t depth, uint16_t xu_issues = 0) {
  return {.pipe = pipe, .issues = issues, .depth = depth, .xu_issues = xu_issues};
}

Cost cost_of_division(const Node& node) {
  if (node.type() == Type::f64) return sequence(Pipe::fp64, 16, 11, 1);
  if (bits_of(node.type()) == 64) return sequence(Pipe::imad, is_signed(node.type()) ? 84 : 72, 44, 3);
  if (is_integer(node.type())) return sequence(Pipe::imad, is_signed(node.type()) ? 32 : 23, 16, 3);
  return node.has(Modifier::rn) ? sequence(Pipe::fma, 10, 8, 1) : sequence(Pipe::alu, 40, 24, 1);
}

Cost cost_of_function(const Node& node) {
  const bool approximate = node.has(Modifier::approx);
  if (node.type() == Type::f64) {
    if (approximate && node.has(Modifier::ftz)) return sequence(Pipe::alu, 2, 1, 1);
    return node.opcode == Opcode::sqrt ? sequence(Pipe::fp64, 18, 11, 1) : sequence(Pipe::fp64, 12, 8, 1);
  }
  if (is_pair(node.type())) return sequence(Pipe::alu, 3, 2, 2);
  if (node.opcode == Opcode::sin || node.opcode == Opcode::cos) return sequence(Pipe::fma, 2, 2, 1);
  if (!approximate) return sequence(Pipe::fma, 10, 6, 1);
  return node.opcode == Opcode::rcp && !node.has(Modifier::ftz) ? sequence(Pipe::fma, 8, 6, 1) : Cost{};
}

Cost cost_of_bits(const Function& function, const Node& node) {
  const bool wide = bits_of(node.type()) == 64;
  const auto twice_if_wide = [&](unsigned issues) { return static_cast<uint16_t>(wide ? 2 * issues : issues); };
  switch (node.opcode) {
    case Opcode::bfe:
    case Opcode::bfi:
      if (number_in(function, node.sources.back())) return sequence(Pipe::alu, twice_if_wide(2), 2);
      return sequence(Pipe::alu, twice_if_wide(5), 4);
    case Opcode::clz:
      return wide ? sequence(Pipe::alu, 6, 5, 1) : sequence(Pipe::alu, 2, 2, 1);
    case Opcode::bfind:
      return wide ? sequence(Pipe::alu, 5, 4, 1) : Cost{};
    case Opcode::popc:
      return wide ? sequence(Pipe::alu, 3, 2, 2) : Cost{};
    case Opcode::fns:
      return sequence(Pipe::alu, 44, 30, 4);
    default:
      return {.issues = twice_if_wide(1)};
  }
}

}  // namespace

Cost cost_of(const Function& function, const Node& node) {
  if (node.free) return {.issues = 0};
  const bool wide_integer = is_integer(node.type()) && bits_of(node.type()) == 64;
  switch (node.opcode) {
    case Opcode::div:
    case Opcode::rem:
      return cost_of_division(node);
    case Opcode::rcp:
    case Opcode::sqrt:
    case Opcode::rsqrt:
    case Opcode::sin:
    case Opcode::cos:
    case Opcode::lg2:
    case Opcode::ex2:
    case Opcode::tanh:
      return cost_of_function(node);
    case Opcode::shl:
    case Opcode::shr:
    case Opcode::bfe:
    case Opcode::bfi:
    case Opcode::brev:
    case Opcode::popc:
    case Opcode::clz:
    case Opcode::bfind:
    case Opcode::fns:
      return cost_of_bits(function, node);
    case Opcode::mul:
    case Opcode::mad:
      if (wide_integer && node.has(Modifier::hi)) return sequence(Pipe::imad, is_signed(node.type()) ? 17 : 7, 5);
      return node.has(Modifier::x24) ? sequence(Pipe::imad, 3, 2) : Cost{};
    case Opcode::min:
    case Opcode::max:
      return node.type() == Type::f64 ? sequence(Pipe::alu, 6, 4) : Cost{};
    case Opcode::abs:
      return wide_integer ? sequence(Pipe::alu, 5, 3) : Cost{};
    case Opcode::cvt:
      return node.type() == Type::tf32 ? sequence(Pipe::alu, 3, 3) : Cost{};
    case Opcode::atom:
      // Shared memory has only integer atomics of 32 bits. The others are loops, usually of one round.
      if (!node.has(Modifier::shared) || !node.has(Modifier::add) || (is_integer(node.type()) && !wide_integer))
        return {};
      return {.issues = 7, .depth = 5};
    case Opcode::set:
      return sequence(Pipe::alu, 2, 2);
    case Opcode::cvta:
      return sequence(Pipe::alu, node.has(Modifier::to) ? 1 : 3, 1);
    default:
      return {};
  }
}

bool has_slow_path(const Node& node) {
  const bool refines = node.opcode == Opcode::div || node.opcode == Opcode::rem || node.opcode == Opcode::rcp ||
                       node.opcode == Opcode::sqrt;
  return refines && !node.has(Modifier::approx);
}

int latency_of(const Function& function, const Node& node) {
  constexpr int arithmetic = 5;
  constexpr int near = 26;
  constexpr int far = 300;
  if (node.free) return 0;
  switch (effect_of(node)) {
    case Effect::none:
      break;
    case Effect::collective:
      return node.opcode == Opcode::vote ? 12 : near;
    default:
      return node.has(Modifier::shared) || node.opcode == Opcode::bar ? near : far;
  }
  if (node.opcode == Opcode::ld || node.opcode == Opcode::s2r) return near;
  const Cost cost = cost_of(function, node);
  const bool special = (node.opcode >= Opcode::rcp && node.opcode <= Opcode::tanh) || cost.xu_issues > 0 ||
                       (node.opcode == Opcode::cvt && !is_half(node.types[1])) ||
                       (node.opcode >= Opcode::brev && node.opcode <= Opcode::bfind);
  const int step = node.type() == Type::f64 ? 2 * arithmetic : arithmetic;
  return cost.depth * step + (special ? near - 2 * arithmetic : 0);
}

unsigned count_issues(const Function& function, const Block& block) {
  unsigned issues = 0;
  for (const Node* node : block.nodes) issues += cost_of(function, *node).issues;
  return issues - 1;
}

unsigned estimate_issues(const Function& function, const Block& block) {
  const auto scales_index = [](const Node* node) {
    return (node->opcode == Opcode::mul || node->opcode == Opcode::shl) && is_integer(node->type());
  };
  return count_issues(function, block) + 1 - std::ranges::count_if(block.nodes, scales_index);
}

}  // namespace warpsim::isa::passes
