// Loads, stores, atomics and fences, and the stack.
#include "isa/passes/traits.h"
#include "isa/ptx/instructions/address.h"
#include "isa/ptx/instructions/rules.h"

namespace warpsim::isa::ptx {
namespace {

constexpr unsigned widest_access = 128;

struct Shape {
  size_t count;
  unsigned bits;

  [[nodiscard]] unsigned words() const { return (bits + 31) / 32; }
};

Shape take_shape(Translator& t) {
  const std::optional<size_t> vector = t.take_one_of({"v2", "v4", "v8"});
  const unsigned count = vector ? 2U << *vector : 1;
  const unsigned bits = count * bits_of(t.type());
  if (bits_of(t.type()) < 8 || bits > widest_access) t.fail("sm_90 moves from 8 to 128 bits at a time");
  return {count, bits};
}

// The part of a parameter that an address names, if the parameter is passed in registers.
struct ParameterPart {
  std::span<const Value> words;
  unsigned first_bit;
};

std::optional<ParameterPart> parameter_part(Translator& t, size_t operand, std::optional<Space> space, unsigned bits) {
  const Expression& brackets = t.operand(operand);
  if (space != Space::param || brackets.parts.size() != 1 || brackets.parts[0].is_number()) return std::nullopt;
  const Binding binding = t.bind(brackets.parts[0]);
  if (binding.words.empty() || binding.declaration->space != Space::param) return std::nullopt;
  const uint64_t offset = brackets.parts[0].bits;
  const uint64_t size = 4 * binding.words.size();
  if (offset >= size || offset + bits / 8 > size) t.fail("the access is outside the parameter");
  if (offset % std::min(bits / 8, 4U) != 0) t.fail("the access is misaligned");
  return ParameterPart{binding.words.subspan(offset / 4, (bits + 31) / 32), static_cast<unsigned>(offset % 4 * 8)};
}

void load(Translator& t) {
  t.expect_operands(take_cache_hints(t) ? 3 : 2);
  const bool constant = t.has("const");
  const std::optional<Space> space = take_space(t);
  const Shape shape = take_shape(t);
  if (const auto part = parameter_part(t, 1, space, shape.bits)) {
    const Arg words(part->words);
    const Arg value = part->first_bit == 0 ? words : t.shift_right(words, part->first_bit);
    return t.write_packed(t.operand(0), value, t.type(), shape.count);
  }

  const Address address = read_address(t, 1, space);
  const Arg value = t.function().fresh_words(shape.words());
  Node& node = t.emit_as(Opcode::ld, {value}, address.followed_by(), address.space | take_ordering(t));
  if (constant && space == Space::global) node.modifiers.add(Modifier::nc);
  node.types = {passes::bit_type_of(shape.bits)};
  if (shape.bits >= 32) return t.write_packed(t.operand(0), value, t.type(), shape.count);

  const bool extends_sign = is_signed(t.type()) && shape.count == 1;
  node.types = {shape.bits == 8 ? (extends_sign ? Type::s8 : Type::u8) : (extends_sign ? Type::s16 : Type::u16)};
  t.write_packed(t.operand(0), value, shape.count > 1 ? t.type() : extends_sign ? Type::s32 : Type::u32, shape.count);
}

void store(Translator& t) {
  t.expect_operands(take_cache_hints(t) ? 3 : 2);
  const std::optional<Space> space = take_space(t);
  const Shape shape = take_shape(t);
  Arg value = t.read_packed(t.operand(1), t.type(), shape.count);
  if (const auto part = parameter_part(t, 0, space, shape.bits)) {
    const Arg words(part->words);
    if (shape.bits < 32) {
      value = t.compute(Opcode::bfi, Type::b32, {value, words, t.number(part->first_bit), t.number(shape.bits)});
    }
    return t.copy(words, value);
  }
  const Address address = read_address(t, 0, space);
  if (address.space.has(Modifier::const_)) t.fail("constants and a kernel's parameters cannot be written");
  t.emit_as(Opcode::st, {}, address.followed_by({value}), address.space | take_ordering(t)).types = {
      passes::bit_type_of(shape.bits)};
}

template <bool returns>
void atomic(Translator& t) {
  const size_t first = returns ? 1 : 0;
  const size_t values = t.has("cas") ? 2 : 1;
  t.expect_operands(first + 1 + values + (take_cache_hints(t) ? 1 : 0));
  t.take("noftz");
  const Address address = read_address(t, first, take_space(t));
  const Shape shape = take_shape(t);
  std::vector<Arg> sources = address.followed_by();
  for (size_t index = 1; index <= values; ++index) {
    sources.push_back(t.read_packed(t.operand(first + index), t.type(), shape.count));
  }
  Modifiers modifiers = address.space | take_ordering(t);
  if (shape.count > 1) modifiers.add(shape.count == 2 ? Modifier::v2 : shape.count == 4 ? Modifier::v4 : Modifier::v8);
  const Arg old = t.function().fresh_words(shape.words());
  t.emit_as(Opcode::atom, {old}, std::move(sources), modifiers);
  if (returns) t.write_packed(t.operand(0), old, t.type(), shape.count);
}

void fence(Translator& t) {
  t.take_one_of({"acq_rel", "acquire", "release"});
  t.take_prefixed("sync_restrict");
  t.take("mbarrier_init");
  t.emit_as(Opcode::fence, {}, {}, take_ordering(t));
}

void memory_barrier(Translator& t) {
  t.emit_as(Opcode::fence, {}, {}, t.take("gl") ? Modifiers{Modifier::sc, Modifier::gpu} : Modifiers{Modifier::sc});
}

// For what only advises the hardware, or orders things that the simulator never reorders.
void ignore(Translator& t) {
  t.take_prefixed("");
  t.emit({.opcode = Opcode::nop});
}

void prefetch(Translator& t) {
  t.expect_operands(1);
  t.take_one_of({"L1", "L2"});
  take_cache_hints(t);
  const Address address = read_address(t, 0, take_space(t));
  t.emit({Opcode::prefetch, address.space, {}, {}, address.followed_by()});
}

void create_policy(Translator& t) {
  t.take_prefixed("");
  t.write(0, t.number(0, 2), Type::b64);
}

void save_stack(Translator& t) { t.write(0, t.stack_top(), Type::u32); }

void restore_stack(Translator& t) { t.copy(t.stack_top(), t.read(0, Type::u32)); }

void allocate_on_stack(Translator& t) {
  t.expect_operands(2, 3);
  const uint32_t alignment = std::max(t.operand_count() == 3 ? t.read_literal(2) : 0, passes::stack_alignment);
  t.copy(t.stack_top(), t.mask(t.add(t.stack_top(), t.read(1, Type::u32).negated()), -alignment));
  t.lowering().note_stack_allocation();
  save_stack(t);
}

const Rules rules("Memory", {
                                {"ld", load},
                                {"ldu", load},
                                {"st", store},
                                {"atom", atomic<true>},
                                {"red", atomic<false>},
                                {"fence", fence},
                                {"membar", memory_barrier},
                                {"prefetch", prefetch},
                                {"prefetchu", prefetch},
                                {"createpolicy", create_policy},
                                {"alloca", allocate_on_stack},
                                {"stacksave", save_stack},
                                {"stackrestore", restore_stack},
                            });

const Rules ignored("Accepted, with no effect", {
                                                    {"fence.proxy", ignore},
                                                    {"membar.proxy", ignore},
                                                    {"cp.async.bulk.prefetch", ignore},
                                                    {"barrier.cluster.arrive", ignore},
                                                    {"applypriority", ignore},
                                                    {"discard", ignore},
                                                    {"griddepcontrol", ignore},
                                                    {"pmevent", ignore},
                                                });

}  // namespace
}  // namespace warpsim::isa::ptx
