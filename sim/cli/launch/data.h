// Typed data as people describe it: "i32=7", "f32x64x64=iota", "u8x3=1,2,3", "i32x100=random:0:10" or "input.npy".
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sim/session/element.h"

namespace warpsim::cli {

using session::Element;
using session::Number;

struct Layout {
  // Throws std::invalid_argument if it is absurdly large.
  [[nodiscard]] uint64_t count() const;
  [[nodiscard]] uint64_t bytes() const { return count() * element->bytes; }
  // "f32x64x64"
  [[nodiscard]] std::string text() const;

  const Element* element = nullptr;
  std::vector<uint64_t> shape;  // Slowest first, as in C. Empty for a scalar.
};

// The contents are made on demand, so that a large buffer is only ever held by the device.
struct Data {
  [[nodiscard]] std::vector<std::byte> contents() const;

  Layout layout;
  std::function<void(std::span<std::byte>)> fill;  // Takes layout.bytes() zeros. Null if they are to stay so.
  std::string file;                                // If it comes from one.
};

// A file is found from `folder`. Each `seed` gives other random numbers, the same on every host.
// Both throw std::invalid_argument, with no place.
Data parse_data(const std::string& text, const std::string& folder, uint64_t seed);
Data data_from(const Layout& layout, const std::vector<std::string>& values);

}  // namespace warpsim::cli
