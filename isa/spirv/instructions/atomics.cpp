// Atomics, barriers and fences.
#include "isa/passes/traits.h"
#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

using Semantics = spv::MemorySemanticsMask;

constexpr uint32_t acquires = mask_of(Semantics::Acquire, Semantics::AcquireRelease, Semantics::SequentiallyConsistent);
constexpr uint32_t releases = mask_of(Semantics::Release, Semantics::AcquireRelease, Semantics::SequentiallyConsistent);
constexpr uint32_t of_global_memory =
    mask_of(Semantics::UniformMemory, Semantics::ImageMemory, Semantics::CrossWorkgroupMemory);

bool is_beyond_workgroup(uint64_t scope) {
  const auto which = static_cast<spv::Scope>(scope);
  return which != spv::Scope::Workgroup && which != spv::Scope::Subgroup && which != spv::Scope::Invocation;
}

// An atomic instruction starts with its pointer, scope and semantics.
passes::Node access(Translator& t, Opcode opcode, Type type) {
  const Pointer pointer = t.pointer(0);
  require(type != Type::pred, "an atomic value should be a number");
  if (pointer.texel) {
    const Opcode on_surface = opcode == Opcode::ld   ? Opcode::suld
                              : opcode == Opcode::st ? Opcode::sust
                                                     : Opcode::suatom;
    return {on_surface,
            {pointer.texel->geometry, Modifier::zero},
            {type},
            {},
            {pointer.texel->handle, pointer.texel->coordinates}};
  }
  require(pointer.space == Modifier::global || pointer.space == Modifier::shared,
          "an atomic should be in a buffer or shared");
  const Modifier scope =
      pointer.space == Modifier::global && is_beyond_workgroup(t.known(1)) ? Modifier::gpu : Modifier::cta;
  Modifiers order;
  if ((t.known(2) & acquires) != 0 && opcode != Opcode::st) order.add(Modifier::acquire);
  if ((t.known(2) & releases) != 0 && opcode != Opcode::ld) order.add(Modifier::release);
  if (order.empty()) order.add(Modifier::relaxed);
  return {opcode, order | Modifiers{pointer.space, scope}, {type}, {}, pointer.address(t)};
}

Scalar modify(Translator& t, Modifier operation, const Scalars& values) {
  const Scalar old = Scalar::fresh(t, values[0].type());
  const bool by_bits = operation != Modifier::add && operation != Modifier::min && operation != Modifier::max;
  if (old.bits() < 32 && (old.type() != Type::f16 || operation != Modifier::add))
    fail("this atomic operation needs 32 or 64 bits");
  passes::Node node = access(t, Opcode::atom, by_bits ? passes::bit_type_of(old.bits()) : old.type());
  node.modifiers.add(operation);
  node.destinations = {old.arg()};
  for (In value : values) node.sources.push_back(value.as(old.type()).arg());
  t.emit(std::move(node));
  return old;
}

template <Modifier operation>
void atomic(Translator& t) {
  t.define({modify(t, operation, {t.scalar(3)})});
}

template <Modifier operation, bool sign>
void integer_bound(Translator& t) {
  t.define({modify(t, operation, {t.scalar(3).as_integer(sign)})});
}

// Floats with no sign are ordered as signed integers are, and the others in the reverse of unsigned ones' order.
template <Modifier operation, Modifier reverse>
void float_bound(Translator& t) {
  const Scalar value = t.scalar(3);
  t.define({t.either(
      value.as_signed() < 0, [&] { return modify(t, reverse, {value.as_unsigned()}).as(value.type()); },
      [&] { return modify(t, operation, {value.as_signed()}).as(value.type()); })});
}

template <int step>
void count(Translator& t) {
  t.define({modify(t, Modifier::add, {Scalar::from_bits(t, static_cast<uint64_t>(step), t.result_type().scalar)})});
}

void load(Translator& t) {
  const Scalar value = Scalar::fresh(t, t.result_type().scalar).as_unsigned();
  passes::Node node = access(t, Opcode::ld, passes::bit_type_of(value.bits()));
  node.destinations = {value.arg()};
  t.emit(std::move(node));
  t.define({value.as(t.result_type().scalar)});
}

void store(Translator& t) {
  const Scalar value = t.scalar(3).as_unsigned();
  passes::Node node = access(t, Opcode::st, passes::bit_type_of(value.bits()));
  node.sources.push_back(value.arg());
  t.emit(std::move(node));
}

// Whether the scope and the semantics, which are these two operands, order global memory for other workgroups.
bool reaches_device(const Translator& t, size_t first) {
  return is_beyond_workgroup(t.known(first)) && (t.known(first + 1) & of_global_memory) != 0;
}

void memory_barrier(Translator& t) {
  t.emit({.opcode = Opcode::fence, .modifiers = {reaches_device(t, 0) ? Modifier::gpu : Modifier::cta}});
}

void control_barrier(Translator& t) {
  if (reaches_device(t, 1)) t.emit({.opcode = Opcode::fence, .modifiers = {Modifier::gpu}});
  const auto scope = static_cast<spv::Scope>(t.known(0));
  if (scope == spv::Scope::Subgroup) {
    t.emit({.opcode = Opcode::warpsync, .sources = {t.ballot()}});
    return;
  }
  require(scope == spv::Scope::Workgroup, "a barrier is for a workgroup or a subgroup");
  t.emit({.opcode = Opcode::bar, .modifiers = {Modifier::sync}, .sources = {passes::zero}});
}

using enum Op;

constexpr Rule<Op> rules[] = {
    {OpControlBarrier, control_barrier},
    {OpMemoryBarrier, memory_barrier},
    {OpAtomicLoad, load},
    {OpAtomicStore, store},
    {OpAtomicIAdd, atomic<Modifier::add>},
    {OpAtomicFAddEXT, atomic<Modifier::add>},
    {OpAtomicISub, [](Translator& t) { t.define({modify(t, Modifier::add, {-t.scalar(3)})}); }},
    {OpAtomicIIncrement, count<1>},
    {OpAtomicIDecrement, count<-1>},
    {OpAtomicAnd, atomic<Modifier::and_>},
    {OpAtomicOr, atomic<Modifier::or_>},
    {OpAtomicXor, atomic<Modifier::xor_>},
    {OpAtomicExchange, atomic<Modifier::exch>},
    {OpAtomicCompareExchange, [](Translator& t) { t.define({modify(t, Modifier::cas, {t.scalar(5), t.scalar(4)})}); }},
    {OpAtomicUMin, integer_bound<Modifier::min, false>},
    {OpAtomicUMax, integer_bound<Modifier::max, false>},
    {OpAtomicSMin, integer_bound<Modifier::min, true>},
    {OpAtomicSMax, integer_bound<Modifier::max, true>},
    {OpAtomicFMinEXT, float_bound<Modifier::min, Modifier::max>},
    {OpAtomicFMaxEXT, float_bound<Modifier::max, Modifier::min>},
};

}  // namespace

Rules atomic_rules() { return rules; }

}  // namespace warpsim::isa::spirv
