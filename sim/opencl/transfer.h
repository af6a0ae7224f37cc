// Copies between the host and buffers, or from one buffer to another: boxes of bytes, or single runs of them.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "sim/opencl/runtime.h"

namespace warpsim::opencl {

using Box = std::array<size_t, 3>;  // Bytes, rows and slices.

// One end of a copy.
struct End {
  // Each of these fails the call if the place is not a valid one.
  static End on_host(const void* pointer);
  // A pitch of 0 is that of a box with no gaps.
  [[nodiscard]] End at(const size_t* origin, const Box& box, size_t row, size_t slice) const;
  void check(const Box& box) const;

  std::shared_ptr<Buffer> buffer;
  std::byte* host = nullptr;
  size_t offset = 0;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
};

Box box_from(const size_t* region);

// Fails the call if an end is out of bounds, or the two overlap.
Command copy_command(Runtime& runtime, cl_command_type type, const End& to, const End& from, const Box& box,
                     bool blocking = false);

}  // namespace warpsim::opencl
