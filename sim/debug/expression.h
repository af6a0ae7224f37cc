// C expressions over a thread's registers, position, arguments and memory. One is parsed once for a kernel, and then
// evaluated for any of its threads. Mistakes, in either step, are a std::invalid_argument.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "sim/debug/thread.h"

namespace warpsim::debug {

struct Expression {
  using Evaluate = std::function<Number(const Thread&)>;

  Evaluate value;  // Of an array, its first element's.
  const Element* type = nullptr;
  const Element* pointee = nullptr;   // If it is a pointer.
  Evaluate address;                   // If it lies in memory.
  uint64_t count = 0;                 // If it is an array.
  bool by_lane = false;               // It may differ between a warp's lanes.
  std::vector<uint64_t> row_lengths;  // Of an array of arrays: the elements that each outer index steps over.
  size_t tokens = 0;                  // Its length, with the definitions that it uses written out.
};

// `depth` counts the definitions in the source that it lies within.
Expression parse_expression(std::string_view text, const Thread& thread, unsigned depth = 0);

// What a name such as $r4, threadIdx.x or a parameter's stands for in the thread's kernel.
Expression look_up(const std::string& name, const Thread& thread, unsigned depth);

Expression constant(Number value, const Element& type);
// `count` elements in memory, or with 0 a single one.
Expression object_at(Expression address, const Element& type, uint64_t count = 0);
// An array as a pointer to its start. Anything else stays as it is.
Expression decayed(Expression expression);

// A whole number, wrapped to 64 bits.
uint64_t wrapped(Number value);
// The bits of a value of a type, and the reverse.
uint64_t bits_of(Number value, const Element& type);
Number from_bits(uint64_t bits, const Element& type);

}  // namespace warpsim::debug
