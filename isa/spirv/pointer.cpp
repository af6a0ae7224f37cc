// Addresses, and accesses. Neighbouring scalars are moved together where their alignment is known.
#include "isa/spirv/pointer.h"

#include <algorithm>
#include <bit>

#include "isa/abi.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::spirv {
namespace {

constexpr uint64_t largest_offset = 1 << 22;  // That an instruction is given.

uint32_t alignment_of(uint64_t offset, uint32_t at_most) {
  const uint64_t bits = offset | at_most;
  return static_cast<uint32_t>(bits & -bits);
}

// Scalars of one type, side by side.
struct Run {
  Type type;
  uint64_t offset;
  size_t count = 1;

  [[nodiscard]] uint32_t bytes() const { return stored_bytes(type) * count; }
  [[nodiscard]] Type stored_type() const { return type == Type::pred ? Type::u32 : type; }
};

// Those of a local or a constant stay apart, so that the passes can put them in registers and operands.
std::vector<Run> runs_of(const Pointer& pointer, uint32_t promised) {
  require(!pointer.texel && !pointer.to_descriptors, "there is nothing to load or store through the pointer");
  std::vector<Run> scalars;
  pointer.layout.each_scalar([&](const DataType& part, uint64_t offset) { scalars.push_back({part.scalar, offset}); });
  if (pointer.space == Modifier::local || pointer.space == Modifier::const_) return scalars;

  std::vector<Run> runs;
  for (std::span<const Run> rest = scalars; !rest.empty(); rest = rest.subspan(runs.back().count)) {
    Run run = rest[0];
    const uint32_t size = run.bytes();
    const uint32_t room = std::max(alignment_of(pointer.offset + run.offset, pointer.alignment),
                                   alignment_of(run.offset | promised, Pointer::widest_access));
    size_t adjacent = 1;
    while (adjacent < std::min<size_t>(rest.size(), room / size) && rest[adjacent].type == run.type &&
           rest[adjacent].offset == run.offset + adjacent * size) {
      ++adjacent;
    }
    run.count = std::bit_floor(adjacent);
    runs.push_back(run);
  }
  return runs;
}

passes::Node access(const Pointer& pointer, Arithmetic& out, Opcode opcode, const Run& run) {
  passes::Node node{
      opcode, {pointer.space}, {passes::bit_type_of(size_t{8} * run.bytes())}, {}, pointer.address(out, run.offset)};
  if (pointer.space == Modifier::global || pointer.space == Modifier::shared)
    node.modifiers = node.modifiers | pointer.ordering;
  node.local = pointer.local;
  return node;
}

}  // namespace

Pointer Pointer::through_descriptor(Arithmetic& out) const {
  const auto read = [&](size_t at) { return out.compute(Opcode::ld, Type::b64, address(out, at), {Modifier::const_}); };
  return {.layout = layout,
          .base = read(offsetof(BufferDescriptor, address)),
          .ordering = ordering,
          .buffer_bytes = read(offsetof(BufferDescriptor, bytes))};
}

void Pointer::enter_member(uint64_t index) {
  require(index < layout.type->members.size(), "an index is outside its struct");
  const Member& member = layout.type->members[index];
  layout = member.layout;
  offset += member.offset;
  if (ordering.empty()) ordering = member.ordering;
}

void Pointer::enter_element(const Scalar& index) {
  require(layout.type->has_elements(), "an access chain has too many indices");
  advance(index, to_descriptors ? sizeof(BufferDescriptor) : layout.step());
  layout = layout.element();
  if (to_descriptors) *this = through_descriptor(index.out());
}

void Pointer::advance(const Scalar& index, uint64_t step) {
  require(is_integer(index.type()) && !texel, "an index should be an integer");
  if (const std::optional<uint64_t> known = index.known();
      known && *known < 1U << (index.bits() < 32 ? index.bits() - 1 : 31)) {
    offset += *known * step;
    return;
  }
  Arithmetic& out = index.out();
  alignment = alignment_of(step, alignment);
  if (base.width == 1) {
    base = out.mad(index.widened().arg()[0], out.number(step), base);
  } else if (index.bits() == 64) {
    base = out.mad(index.arg(), out.number(step, 2), base);
  } else {
    const Scalar word = index.widened();
    base = out.add(out.compute(Opcode::mul, word.type(), {word.arg(), out.number(step)}, {Modifier::wide}), base);
  }
}

std::vector<Arg> Pointer::address(Arithmetic& out, uint64_t further) const {
  const bool in_bank = space == Modifier::const_;
  const uint64_t total = offset + further;
  const uint64_t held = total < (in_bank ? abi::bank_bytes : largest_offset) ? total : 0;
  return {held == total ? base : out.add(base, out.number(total, base.width)), passes::zero,
          in_bank ? out.constant(bank, static_cast<uint32_t>(held)) : out.number(held)};
}

Scalar Pointer::as_scalar(Arithmetic& out) const {
  if ((space != Modifier::global && space != Modifier::shared) || texel) {
    fail("only a pointer into a buffer or shared memory can be stored, chosen or compared");
  }
  return {out, out.add(base, out.number(offset, base.width)), base.width == 1 ? Type::u32 : Type::u64};
}

Scalars Pointer::load(Arithmetic& out, uint32_t promised) const {
  Scalars scalars;
  for (const Run& run : runs_of(*this, promised)) {
    passes::Node node = access(*this, out, Opcode::ld, run);
    // With its own type, the passes know that a narrow integer is already extended.
    if (run.count == 1 && run.bytes() < 4 && is_integer(run.type) && space != Modifier::local) node.types = {run.type};
    node.destinations = {out.function().fresh_words(words_of(node.type()))};
    const Arg words = out.emit(std::move(node)).result();
    for (const Scalar& scalar : unpack(out, words, run.stored_type(), run.count))
      scalars.push_back(scalar.to(run.type));
  }
  return scalars;
}

void Pointer::store(Arithmetic& out, const Scalars& scalars, uint32_t promised) const {
  require(scalars.size() == layout.type->scalars, "a value does not fit where it is stored");
  // All that is ever stored to a table is what it already holds.
  if (space == Modifier::const_) return require(bank == abi::kernel_bank, "a uniform is written");
  auto next = scalars.begin();
  for (const Run& run : runs_of(*this, promised)) {
    Scalars parts;
    for (; parts.size() < run.count; ++next) parts.push_back(next->as(run.type).to(run.stored_type()));
    passes::Node node = access(*this, out, Opcode::st, run);
    node.sources.push_back(pack(parts));
    out.emit(std::move(node));
  }
}

}  // namespace warpsim::isa::spirv
