// Integer operations on known numbers.
#include "isa/passes/evaluate.h"

#include <algorithm>

#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

bool is_less(const Node& node, uint64_t a, uint64_t b) {
  const unsigned width = node.sources[0].width;
  return is_signed(node.type()) ? sign_extended(a, width) < sign_extended(b, width) : a < b;
}

}  // namespace

int64_t sign_extended(uint64_t bits, unsigned width) {
  return width == 1 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
}

std::optional<uint64_t> evaluate(const Node& node, uint64_t a, uint64_t b) {
  const int64_t signed_a = sign_extended(a, node.sources[0].width);
  const bool less = is_less(node, a, b);
  switch (node.opcode) {
    case Opcode::add:
      return a + b;
    case Opcode::mul:
      return a * b;
    case Opcode::and_:
      return a & b;
    case Opcode::or_:
      return a | b;
    case Opcode::xor_:
      return a ^ b;
    case Opcode::min:
      return less ? a : b;
    case Opcode::max:
      return less ? b : a;
    case Opcode::shl:
      return b < 64 ? a << b : 0;
    case Opcode::shr:
      if (is_signed(node.type())) return signed_a >> std::min<uint64_t>(b, 63);
      return b < 64 ? a >> b : 0;
    default:
      return std::nullopt;
  }
}

std::optional<bool> decide(const Node& node, uint64_t a, uint64_t b) {
  if (node.sources.size() != 2 || !is_integer(node.type()) || bits_of(node.type()) < 32) return std::nullopt;
  const bool less = is_less(node, a, b);
  const std::array verdicts{a == b, a != b, less, less || a == b, !less && a != b, !less};
  const size_t relation = static_cast<size_t>(relation_of(node)) - static_cast<size_t>(Modifier::eq);
  return relation < verdicts.size() ? std::optional(verdicts[relation]) : std::nullopt;
}

}  // namespace warpsim::isa::passes
