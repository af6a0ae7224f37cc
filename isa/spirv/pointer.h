// What is known of a pointer when a shader is translated, and the loads and stores through it.
#pragma once

#include <optional>

#include "isa/spirv/data_type.h"
#include "isa/spirv/scalar.h"

namespace warpsim::isa::spirv {

// A place in a storage image, as the surface operations take it.
struct Texel {
  Modifier geometry;
  Arg handle;
  Arg coordinates;
};

struct Pointer {
  static constexpr uint32_t widest_access = 16;  // Bytes.

  // The pointer to a buffer whose BufferDescriptor this one points to.
  [[nodiscard]] Pointer through_descriptor(Arithmetic& out) const;
  void enter_member(uint64_t index);
  void enter_element(const Scalar& index);
  void advance(const Scalar& index, uint64_t step);

  // The three sources that make the address, `further` bytes on.
  [[nodiscard]] std::vector<Arg> address(Arithmetic& out, uint64_t further = 0) const;
  // As a value: only for buffers and shared memory.
  [[nodiscard]] Scalar as_scalar(Arithmetic& out) const;

  // `promised` is an alignment that the access is declared to have.
  [[nodiscard]] Scalars load(Arithmetic& out, uint32_t promised = 1) const;
  void store(Arithmetic& out, const Scalars& scalars, uint32_t promised = 1) const;

  Layout layout;                      // Of what it points to.
  Modifier space = Modifier::global;  // Or shared, local or const_.
  Arg base = passes::zero;
  uint64_t offset = 0;
  uint32_t alignment = widest_access;  // Of `base`.
  uint32_t bank = 0;
  uint32_t local = passes::no_local;
  Modifiers ordering;
  bool to_descriptors = false;      // It points to an array of buffers, one of which its first index picks.
  std::optional<Arg> buffer_bytes;  // The size of the buffer that it points into.
  std::optional<Texel> texel;       // Instead of all the above, for an atomic operation.
};

}  // namespace warpsim::isa::spirv
