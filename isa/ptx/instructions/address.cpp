// Addresses, and the instructions that convert them.
#include "isa/ptx/instructions/address.h"

#include "isa/abi.h"
#include "isa/ptx/instructions/rules.h"

namespace warpsim::isa::ptx {
namespace {

// A kernel's parameters are constants. Those of a function, once their address is taken, are on the stack.
Modifier machine_space(const Translator& t, Space space) {
  if (space == Space::param) return t.routine().kernel ? Modifier::const_ : Modifier::local;
  if (space == Space::local) return Modifier::local;
  if (space == Space::shared) return Modifier::shared;
  return space == Space::global ? Modifier::global : Modifier::const_;
}

Arg bank_of(Translator& t, Space space) {
  return t.constant(space == Space::param ? abi::launch_bank : abi::module_bank, 0);
}

Space take_required_space(Translator& t) {
  const std::optional<Space> space = take_space(t);
  if (!space) t.fail("it needs a state space");
  return *space;
}

Arg convert(Translator& t, Opcode opcode, Space space, const Arg& address, const Arg& result, bool to_space = false) {
  // Only a kernel's parameters have generic addresses.
  const Modifier modifier = space == Space::param ? Modifier::const_ : machine_space(t, space);
  Node& node = t.emit({opcode, {modifier}, {}, {result}, {address}});
  if (opcode == Opcode::cvta) node.types = {Type::u64};
  if (modifier == Modifier::const_) node.sources.push_back(bank_of(t, space));
  if (to_space) node.modifiers.add(Modifier::to);
  return result;
}

void convert_address(Translator& t) {
  t.expect_operands(2);
  const bool to_space = t.take("to");
  const Space space = take_required_space(t);
  const Arg address = t.read_address(t.operand(1), 2);
  const Arg result =
      space == Space::global ? address : convert(t, Opcode::cvta, space, address, t.fresh(Type::u64), to_space);
  t.write(0, Arg(result.words().first(words_of(t.type()))), t.type());
}

void test_space(Translator& t) {
  t.expect_operands(2);
  const Arg address = t.read_address(t.operand(1), 2);
  t.write(0, convert(t, Opcode::isspacep, take_required_space(t), address, t.fresh(Type::pred)), Type::pred);
}

// These two find an address in another block of the cluster, and the block of an address. There is only block 0.
void map_address(Translator& t) {
  t.expect_operands(3);
  take_space(t);
  t.write(0, t.read_address(t.operand(1), words_of(t.type())), t.type());
}

void find_block(Translator& t) {
  t.expect_operands(2);
  take_space(t);
  t.write(0, zero, Type::u32);
}

const Rules rules(
    "Memory", {{"mapa", map_address}, {"getctarank", find_block}, {"cvta", convert_address}, {"isspacep", test_space}});

}  // namespace

// Without clusters, a block's shared memory is all of its cluster's.
std::optional<Space> take_space(Translator& t) {
  if (t.take("global")) return Space::global;
  if (t.take_one_of({"shared", "shared::cta", "shared::cluster"})) return Space::shared;
  if (t.take_one_of({"param", "param::entry", "param::func"})) return Space::param;
  if (t.take("local")) return Space::local;
  if (t.take("const")) return t.lowering().linker().constants_in_global() ? Space::global : Space::constant;
  return std::nullopt;
}

std::vector<Arg> Address::followed_by(const std::vector<Arg>& rest) const {
  std::vector<Arg> sources{base, zero, offset};
  sources.insert(sources.end(), rest.begin(), rest.end());
  return sources;
}

Address read_address(Translator& t, size_t operand, std::optional<Space> space) {
  const Expression& brackets = t.operand(operand);
  if (brackets.kind != Expression::Kind::address || brackets.parts.size() != 1)
    t.fail("it needs an address in brackets");
  const Expression& target = brackets.parts[0];
  if (!space && target.kind == Expression::Kind::name) {
    const Declaration* variable = t.bind(target).declaration;
    if (variable != nullptr && variable->space != Space::reg) space = variable->space;
  }
  if (!space) return {.base = t.read_address(target, 2)};
  const Modifier modifier = machine_space(t, *space);
  return {{modifier},
          t.read_address(target, modifier == Modifier::global ? 2 : 1),
          modifier == Modifier::const_ ? bank_of(t, *space) : zero};
}

Address read_shared_address(Translator& t, size_t operand, std::optional<Space> space) {
  Address address = read_address(t, operand, space);
  if (address.space.empty()) {
    address = {{Modifier::shared}, convert(t, Opcode::cvta, Space::shared, address.base, t.fresh(Type::u64), true)[0]};
  }
  if (!address.space.has(Modifier::shared)) t.fail("it works only on shared memory");
  return address;
}

bool take_cache_hints(Translator& t) {
  const bool has_policy = t.take("L2::cache_hint");
  t.take_prefixed("L1::");
  t.take_prefixed("L2::");
  t.take_one_of({"ca", "wb", "wt"});
  return has_policy;
}

Modifiers take_ordering(Translator& t) {
  Modifiers modifiers;
  t.take("weak");
  if (t.take("cluster")) modifiers.add(Modifier::gpu);
  if (t.take_one_of({"cv", "mmio"}) && !t.has("relaxed")) modifiers.add(Modifier::volatile_);
  if (t.take("acq_rel")) modifiers = modifiers | Modifiers{Modifier::acquire, Modifier::release};
  return modifiers;
}

}  // namespace warpsim::isa::ptx
