// Copies and fills, checked and ready to be queued. Every form of either is a case of the three-dimensional one.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "sim/cuda/abi.h"
#include "sim/exec/texture.h"
#include "sim/gpu/device.h"

namespace warpsim::cuda {

class Runtime;

// Rows of bytes, in an array or in plain memory.
struct Region {
  enum class Home : uint8_t { pageable, pinned, managed, device };

  Home home = Home::pageable;
  exec::Address address = 0;  // Of its first byte; for an array, of the array's.
  std::optional<exec::Image> image;
  abi::Position origin{};  // In the image, with x in bytes.
  std::byte* bytes = nullptr;
  size_t pitch = 0;
  size_t slice_pitch = 0;

  [[nodiscard]] exec::Address row_address(size_t y, size_t z) const { return address + z * slice_pitch + y * pitch; }
  [[nodiscard]] bool on_host() const { return home == Home::pageable || home == Home::pinned; }
  [[nodiscard]] std::byte* row(size_t y, size_t z) const { return bytes + (z * slice_pitch) + (y * pitch); }
};

struct Copy {
  // Takes widths and x in bytes, even for arrays. Fails the call if either side is out of bounds, or not where `kind`
  // says.
  Copy(Runtime& runtime, const abi::CopyParameters& given);

  // Takes the source's bytes now, so that the program may reuse its buffer at once.
  void stage(const exec::Memory& memory);
  [[nodiscard]] gpu::Task task(const exec::Memory& memory) const;

  // As cudaMemcpy3D would take it.
  [[nodiscard]] abi::CopyParameters in_elements() const;

  abi::CopyParameters parameters;
  Region from;
  Region to;
  std::shared_ptr<std::vector<std::byte>> staged;
};

struct Fill {
  // `slice_rows` is how far apart the `depth` slices are.
  Fill(Runtime& runtime, const abi::FillParameters& given, size_t depth = 1, size_t slice_rows = 0);

  [[nodiscard]] gpu::Task task(const exec::Memory& memory) const;

  abi::FillParameters parameters;
  abi::Extent extent;  // With the width in bytes.
  Region to;
};

// From the form that cudaMemcpy3D takes.
abi::CopyParameters in_bytes(Runtime& runtime, abi::CopyParameters copy);
abi::CopySide pitched_side(const void* pointer, size_t pitch, size_t height);
abi::CopyParameters linear_copy(void* to, const void* from, size_t bytes, abi::CopyKind kind);
abi::CopyParameters copy_to_symbol(Runtime& runtime, const void* symbol, const void* from, size_t bytes, size_t offset,
                                   abi::CopyKind kind);
abi::CopyParameters copy_from_symbol(Runtime& runtime, void* to, const void* symbol, size_t bytes, size_t offset,
                                     abi::CopyKind kind);

}  // namespace warpsim::cuda
