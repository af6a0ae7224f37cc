// Pointers, loads and stores.
#include <algorithm>
#include <bit>

#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

// A pointer, with what the memory operands of its access say.
struct Access {
  Access(Translator& t, size_t operand, size_t first_memory_operand) : pointer(t.pointer(operand)) {
    using enum spv::MemoryAccessMask;
    const uint32_t flags = first_memory_operand < t.operand_count() ? t.statement()[first_memory_operand] : 0;
    if ((flags & mask_of(Aligned)) != 0) alignment = std::max(t.statement()[first_memory_operand + 1], 1U);
    if ((flags & mask_of(Volatile)) != 0) {
      pointer.ordering = {Modifier::volatile_};
    } else if ((flags & mask_of(MakePointerAvailable, MakePointerVisible)) != 0 && pointer.space == Modifier::global) {
      pointer.ordering = {Modifier::relaxed, Modifier::gpu};
    }
  }

  Pointer pointer;
  uint32_t alignment = 1;
};

void load(Translator& t) {
  const Access from(t, 0, 1);
  t.define(from.pointer.load(t, from.alignment));
}

void store(Translator& t) {
  const Access to(t, 0, 2);
  to.pointer.store(t, t.scalars(1), to.alignment);
}

void copy_memory(Translator& t) { Access(t, 0, 2).pointer.store(t, Access(t, 1, 2).pointer.load(t)); }

// With `steps`, the first index moves the pointer itself, as if it were into an array.
template <bool steps>
void access_chain(Translator& t) {
  Pointer pointer = t.pointer(0);
  if (steps) {
    const uint64_t stride = t.module().type_of(t.statement()[0]).stride;
    pointer.advance(t.scalar(1).as_signed(),
                    stride != 0 ? stride : passes::align_up(pointer.layout.extent(), pointer.layout.type->alignment));
  }
  for (size_t index = steps ? 2 : 1; index < t.operand_count(); ++index) {
    if (pointer.layout.type->kind == DataType::Kind::structure) {
      pointer.enter_member(t.known(index));
    } else {
      pointer.enter_element(t.scalar(index));
    }
  }
  t.define(pointer);
}

void array_length(Translator& t) {
  Pointer array = t.pointer(0);
  array.enter_member(t.statement()[1]);
  if (!array.buffer_bytes) fail("the length of an array is not known through this pointer");
  const uint64_t stride = array.layout.type->stride;
  require(stride != 0, "an array has no stride");
  // A buffer may have over 4 GiB. What divides both is shifted out before the division, which then has 32 bits.
  const Scalar bytes(t, *array.buffer_bytes, Type::u64);
  const Scalar start = bytes.like_bits(array.offset);
  const int places = std::countr_zero(stride);
  const Scalar units = ((max(bytes, start) - start) >> bytes.like(places)).to(Type::u32);
  t.define({(units / units.like_bits(stride >> places)).to(t.result_type().scalar)});
}

using enum Op;

constexpr Rule<Op> rules[] = {
    {OpLoad, load},
    {OpStore, store},
    {OpAccessChain, access_chain<false>},
    {OpInBoundsAccessChain, access_chain<false>},
    {OpPtrAccessChain, access_chain<true>},
    {OpCopyMemory, copy_memory},
    {OpArrayLength, array_length},
};

}  // namespace

Rules memory_rules() { return rules; }

}  // namespace warpsim::isa::spirv
