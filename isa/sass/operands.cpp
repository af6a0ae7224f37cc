// Reads a machine instruction's operands.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/sass/translation.h"
#include "isa/types.h"

namespace warpsim::isa::sass {
namespace {

using Kind = Operand::Kind;

// In the launch bank. Every global access names it, for a caching policy that we do not model.
constexpr uint32_t memory_descriptor = 0x208;

[[noreturn]] void refuse_operand(std::string_view token) {
  throw std::invalid_argument(fmt::format("the operand {} is not supported", token));
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// R7, RZ, UR7, P0, PT, UP0 or B0.
std::optional<Operand> parse_register(std::string_view token, uint8_t width) {
  static constexpr std::array<std::pair<std::string_view, Kind>, 5> files{{{"R", Kind::reg},
                                                                           {"UR", Kind::uniform_reg},
                                                                           {"P", Kind::pred},
                                                                           {"UP", Kind::uniform_pred},
                                                                           {"B", Kind::barrier}}};
  for (const auto& [prefix, kind] : files) {
    if (!take_prefix(token, prefix)) continue;
    Operand operand{.kind = kind};
    if (operand.is_register()) operand.width = width;
    if (token == (operand.is_register() ? "Z" : "T")) return operand;
    if (token.empty() || !std::ranges::all_of(token, is_digit)) break;
    operand.index = static_cast<uint32_t>(parse_integer(token));
    return operand;
  }
  return std::nullopt;
}

bool is_literal(std::string_view token) {
  if (!take_prefix(token, "-")) take_prefix(token, "+");
  return (!token.empty() && is_digit(token.front())) || token == "INF" || token == "QNAN" || token == "SNAN";
}

// The driver keeps much more in the launch bank, about clusters and graphs for instance, than we provide.
void check_launch_constant(uint64_t offset) {
  struct Range {
    uint32_t start;
    uint32_t bytes;
  };
  static constexpr std::array<Range, 8> provided{{
      {abi::block_size, abi::grid_id + 8},
      {abi::environment_registers, 32 * 4},
      {abi::module_bank_pointer, 8},
      {abi::sm_count, 4},
      {abi::reserved_shared_bytes, 4},
      {abi::arguments_pointer, 8},
      {memory_descriptor, 8},
      {abi::arguments, abi::bank_bytes},
  }};
  const auto holds = [&](const Range& range) { return offset - range.start < range.bytes; };
  if (std::ranges::none_of(provided, holds)) require(false, fmt::format("the launch constant at {:#x}", offset));
}

// "R2.64+UR4+0x10". In a wide address, registers are pairs unless they say otherwise.
Address parse_sum(std::string_view sum, bool wide) {
  Address address;
  while (!sum.empty()) {
    std::string_view term = take_until(sum, '+');
    if (is_literal(term)) {
      address.offset.value = parse_integer(term);
      continue;
    }
    const std::string_view name = take_until(term, '.');
    const std::optional<Operand> part = parse_register(name, wide && term != "U32" ? 2 : 1);
    if (!part || !part->is_register() || !(term.empty() || term == "64" || term == "U32")) refuse_operand(name);
    if (!is_zero(*part)) (is_zero(address.base) ? address.base : address.second) = *part;
  }
  if (address.second.width > address.base.width) std::swap(address.base, address.second);
  return address;
}

// "c[0x3][R2+0x10]".
Address parse_constant(std::string_view token) {
  std::string_view rest = token;
  if (!take_prefix(rest, "c[") || !rest.ends_with(']')) refuse_operand(token);
  const auto bank = static_cast<uint32_t>(parse_integer(take_until(rest, ']')));
  take_until(rest, '[');
  Address address = parse_sum(take_until(rest, ']'), false);
  // Offsets have 16 bits, and are printed as signed even where there is no register to add them to.
  address.offset =
      Operand::constant(bank, address.offset.value % (is_zero(address.base) ? abi::bank_bytes : 1ULL << 32));
  if (bank == abi::launch_bank && is_zero(address.base)) check_launch_constant(address.offset.value);
  return address;
}

}  // namespace

std::string_view Translation::peek() const { return operands_left() == 0 ? std::string_view() : operands_[next_]; }

bool Translation::at_predicate() const {
  std::string_view token = peek();
  take_prefix(token, "!");
  const std::optional<Operand> operand = parse_register(token, 1);
  return operand && operand->is_predicate();
}

std::string_view Translation::text() {
  require(operands_left() != 0, "a form with so few operands");
  return operands_[next_++];
}

bool Translation::take_suffix(std::string_view suffix) {
  const std::string_view token = peek();
  for (size_t dot = token.find('.'); dot != std::string_view::npos; dot = token.find('.', dot + 1)) {
    if (token.substr(dot + 1, token.find_first_of(".|", dot + 1) - dot - 1) != suffix) continue;
    operands_[next_].erase(dot, suffix.size() + 1);
    return true;
  }
  return false;
}

Operand Translation::value(Type type) {
  if (is_literal(peek())) return literal(text(), type);
  if (!take_suffix("H0_NH1")) return adjustable(words_of(type));
  // The high half alone is negated.
  Operand halves = adjustable(1);
  require(!halves.absolute);
  const uint32_t signs = std::exchange(halves.negate, false) ? 0x8000 : 0x80000000;
  return compute(Opcode::xor_, {}, Type::b32, {halves, Operand::immediate(signs)});
}

Operand Translation::literal(std::string_view token, Type type) {
  if (token.starts_with("32@")) {
    if (!token.starts_with("32@lo(") && !token.starts_with("32@hi(")) refuse_operand(token);
    return layout_.reference(function_, statement_.offset, token.starts_with("32@hi"));
  }
  if (!is_float(type)) {
    if (words_of(type) != 1) refuse_operand(token);
    return Operand::immediate(static_cast<uint32_t>(parse_integer(token)));
  }
  // The text leaves out a NaN's payload, so take the bits themselves. A double has only its high word.
  if (is_pair(type) && is_literal(peek())) text();
  const uint64_t bits = encoded(32, 32);
  return type == Type::f64 ? Operand::immediate(bits << 32, 2) : Operand::immediate(bits);
}

// A register or a constant, as in "-|R2|.reuse.H0_H0".
Operand Translation::adjustable(uint8_t width) {
  const bool reuse = take_suffix("reuse");
  const bool low = take_suffix("H0_H0") || take_suffix("H0");
  const bool high = take_suffix("H1_H1") || take_suffix("H1");
  const std::string_view whole = text();
  std::string_view token = whole;
  const bool negate = take_prefix(token, "-");
  const bool invert = take_prefix(token, "~");
  const bool absolute = take_prefix(token, "|");
  if (absolute && token.ends_with('|')) token.remove_suffix(1);

  std::optional<Operand> operand = parse_register(token, width);
  if (!operand) {
    const Address constant = parse_constant(token);
    if (!is_zero(constant.base)) refuse_operand(whole);
    operand = constant.offset;
    operand->width = width;
  }
  if (operand->is_predicate()) refuse_operand(whole);
  operand->negate = negate;
  operand->invert = invert;
  operand->absolute = absolute;
  operand->reuse = reuse;
  if (low || high) operand->half = low ? Operand::Half::low : Operand::Half::high;
  return *operand;
}

Operand Translation::registers(unsigned count) { return adjustable(static_cast<uint8_t>(count)); }

Operand Translation::predicate() {
  std::string_view token = text();
  const bool invert = take_prefix(token, "!");
  std::optional<Operand> operand = parse_register(token, 1);
  if (!operand || !operand->is_predicate()) refuse_operand(token);
  operand->invert = invert;
  return *operand;
}

Operand Translation::barrier() {
  const Operand operand = adjustable(1);
  require(operand.kind == Kind::barrier);
  return operand;
}

Operand Translation::label() {
  std::string_view token = text();
  if (!take_prefix(token, "`(") || !token.ends_with(')')) refuse_operand(token);
  return Operand::label(layout_.address_of(token.substr(0, token.size() - 1), function_));
}

Address Translation::address(bool wide) {
  std::string_view token = text();
  if (token.starts_with("c[")) return parse_constant(token);
  if (token.starts_with("desc[")) take_until(token, ']');
  if (!take_prefix(token, "[") || !token.ends_with(']')) refuse_operand(token);
  Address address = parse_sum(take_until(token, ']'), wide);
  if (address.second.width == 2) {
    address.base = compute(Opcode::add, {}, Type::u64, {address.base, std::exchange(address.second, Operand::zero())});
  }
  if (wide && is_zero(address.base)) address.base.width = 2;
  return address;
}

}  // namespace warpsim::isa::sass
