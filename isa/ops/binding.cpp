// Binds an operation's body to an instruction's operands.
#include "isa/ops/binding.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cfenv>
#include <stdexcept>

namespace warpsim::isa::ops {
namespace {

bool fits(const Operand& operand, Port port) {
  if (port == Port::unused) return true;
  if (port == Port::predicate) return operand.is_predicate();
  if (port == Port::shorts && (operand.negate || operand.absolute)) return false;
  const bool is_value =
      operand.is_register() || operand.kind == Operand::Kind::immediate || operand.kind == Operand::Kind::constant;
  return is_value && port != Port::none;
}

Port port_at(std::span<const Port> ports, size_t position) {
  return position < ports.size() ? ports[position] : Port::none;
}

unsigned words_at(std::span<const Port> ports, size_t position) {
  const Port port = port_at(ports, position);
  if (port == Port::pair || port == Port::double_) return 2;
  return port == Port::word || port == Port::shorts || port == Port::single ? 1 : 0;
}

bool varies_by_lane(const Operand& operand) {
  return (operand.kind == Operand::Kind::reg || operand.kind == Operand::Kind::pred) &&
         operand.index != Operand::hardwired;
}

}  // namespace

void expect_uniform_sources(const Instruction& instruction) {
  if (std::ranges::any_of(instruction.destinations, &Operand::is_uniform) &&
      std::ranges::any_of(instruction.sources, varies_by_lane)) {
    throw std::invalid_argument("a uniform destination needs uniform sources");
  }
}

bool bind_operands(const Instruction& instruction, Op& op, std::span<const Port> results,
                   std::span<const Port> sources) {
  for (size_t i = 0; i < instruction.destinations.size(); ++i) {
    const Operand& destination = instruction.destinations[i];
    const bool dropped = i >= results.size() && destination.index == Operand::hardwired;
    if (!dropped && !fits(destination, port_at(results, i))) return false;
  }
  for (size_t i = 0; i < instruction.sources.size(); ++i) {
    if (!fits(instruction.sources[i], port_at(sources, i))) return false;
    if (sources[i] == Port::single && instruction.has(Modifier::ftz)) op.sources[i].flags |= Slot::flush;
  }
  expect_widths(instruction, {words_at(results, 0)},
                {words_at(sources, 0), words_at(sources, 1), words_at(sources, 2), words_at(sources, 3)});
  expect_uniform_sources(instruction);
  Mode::set_modifiers(op, instruction.modifiers);
  return true;
}

void RoundingScope::set(Rounding rounding) {
  constexpr std::array host_modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(host_modes.at(static_cast<size_t>(rounding)));
}

int64_t& vector_targets() {
  static int64_t supported = hwy::SupportedTargets();
  return supported;
}

}  // namespace warpsim::isa::ops
