// A shader's types, and how each lies in memory. A value of any type is a flat list of scalars.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "isa/spirv/interface.h"
#include "isa/spirv/statement.h"

namespace warpsim::isa::spirv {

struct DataType;

// The most scalars in one value.
inline constexpr uint64_t most_scalars = 1 << 16;

// A type, with what the struct around it says of any matrices in it.
struct Layout {
  const DataType* type = nullptr;
  uint32_t matrix_stride = 0;  // Zero if the columns are packed.
  bool row_major = false;

  // Of a vector, matrix or array.
  [[nodiscard]] Layout element() const;
  [[nodiscard]] uint64_t step() const;
  // Up to the end of its last scalar. A runtime array counts for nothing.
  [[nodiscard]] uint64_t extent() const;
  // Gives each scalar's type and offset, in the order of the flat list.
  void each_scalar(const std::function<void(const DataType&, uint64_t)>& visit, uint64_t offset = 0) const;
};

struct Member {
  std::string name;
  Layout layout;
  uint64_t offset = 0;
  uint64_t first_scalar = 0;
  Modifiers ordering;  // For its accesses, if it is coherent or volatile.
  bool read_only = false;
};

struct DataType {
  // An image is the words of its ImageDescriptor. A sampler is nothing, because each image is bound with its own.
  enum class Kind : uint8_t { nothing, scalar, pointer, vector, image, matrix, array, structure };

  [[nodiscard]] bool has_elements() const { return element != nullptr; }

  Kind kind = Kind::nothing;
  Type scalar = Type::none;  // The type that all its scalars have, if there is one. A boolean is a `pred`.
  uint64_t scalars = 0;      // Anything over `most_scalars` stands for all that is.
  uint32_t alignment = 1;
  uint32_t depth = 0;

  const DataType* element = nullptr;
  uint32_t count = 0;   // Zero for a runtime array.
  uint64_t stride = 0;  // Of an array, or of what a pointer steps through.

  std::string name;
  std::vector<Member> members;
  uint64_t bytes = 0;
  bool block = false;
  bool buffer_block = false;  // How SPIR-V 1.0 marks a storage buffer.

  spv::StorageClass storage{};  // Of a pointer.
  Id pointee = 0;

  ImageShape image;
};

// A boolean takes a word.
uint32_t stored_bytes(Type scalar);

// A member of a member, and so on, and where it starts in the flat list.
struct Part {
  const DataType* type;
  size_t first_scalar;
};

Part part_of(const DataType& whole, std::span<const uint32_t> indices);

}  // namespace warpsim::isa::spirv
