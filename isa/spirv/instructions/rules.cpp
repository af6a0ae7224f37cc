// Finding an instruction's rule, and applying it.
#include "isa/spirv/instructions/rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpsim::isa::spirv {
namespace {

void run(Translator& t, void (*whole)(Translator&)) { whole(t); }

template <class... Operands>
void run(Translator& t, Scalar (*operation)(Operands...)) {
  std::array<const Scalars*, sizeof...(Operands)> operands{};
  for (size_t index = 0; index < operands.size(); ++index) operands[index] = &t.scalars(index);
  Scalars results;
  for (size_t at = 0; at < t.result_type().scalars; ++at) {
    const auto component = [&](const Scalars* operand) {
      require(operand->size() == 1 || operand->size() == t.result_type().scalars, "the operands differ in size");
      return (*operand)[operand->size() == 1 ? 0 : at];
    };
    results.push_back(std::apply([&](auto... each) { return operation(component(each)...); }, operands));
  }
  t.define(std::move(results));
}

void run(Translator& t, const Meaning& meaning) {
  std::visit([&](auto how) { run(t, how); }, meaning);
}

}  // namespace

void apply_rule(Translator& t, Op op) {
  for (const Rules rules :
       {memory_rules(), composite_rules(), arithmetic_rules(), atomic_rules(), subgroup_rules(), image_rules()}) {
    if (const auto rule = std::ranges::find(rules, op, &Rule<Op>::code); rule != rules.end())
      return run(t, rule->meaning);
  }
  fail(name_of(op) + " is not supported");
}

void apply_extended_rule(Translator& t, std::string_view set, uint32_t number) {
  if (set == "NonSemantic.DebugPrintf") return print(t);
  if (set.starts_with("NonSemantic.") || set.starts_with("OpenCL.DebugInfo")) return;
  const auto rules = glsl_rules();
  const auto rule = std::ranges::find(rules, number, &Rule<uint32_t>::code);
  if (set != "GLSL.std.450" || rule == rules.end())
    fail(fmt::format("instruction {} of {} is not supported", number, set));
  run(t, rule->meaning);
}

}  // namespace warpsim::isa::spirv
