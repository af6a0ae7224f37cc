// What ends a run with exit status 1.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "isa/program.h"
#include "isa/violation.h"

namespace warpsim::exec {

// what() is the whole message: place, kind, kernel, block and thread, and the nearest allocation.
struct Fault : std::runtime_error {
  using Kind = isa::FaultKind;

  Fault(Kind fault_kind, const std::string& message) : std::runtime_error(message), kind(fault_kind) {}

  Kind kind;
  std::string kernel;  // Mangled.
  std::string file;
  uint32_t line = 0;
  std::optional<isa::Dim3> block;
  std::optional<isa::Dim3> thread;
};

class Block;
class Warp;

// Runs of set bits, such as "lanes 0-15, 20".
std::string numbered(std::string_view noun, uint32_t bits);
// Such as "(3, 0, 0)".
std::string text_of(isa::Dim3 position);
// "file:line", or else the instruction's code address.
std::string place_of(const isa::Kernel& kernel, const isa::Instruction& instruction);
// A line break and then that line of the file, with its number. Empty if it cannot be read.
std::string quoted_line(const std::string& file, uint32_t line);
std::string quoted_line(const isa::Kernel& kernel, const isa::Instruction& instruction);
// `rest` follows the block's position, and `fix` is the usual cure; either may be empty.
Fault fault_in(const Block& block, const isa::Instruction& instruction, Fault::Kind kind, std::string_view what,
               std::string_view rest, std::string_view fix);
// Where a live warp is, and what it waits for.
std::string whereabouts(const Warp& warp);
// A line for each group of live warps that `describe` says the same of.
std::string warp_lines(const Block& block, const std::function<std::string(const Warp&)>& describe);
// Where a warp that is at a barrier or stuck waits, and for whom.
std::string waits_of(const Block& block, const Warp& warp);

// A C++ name as people write it. Any other name stays as it is.
std::string demangled(const std::string& name);

}  // namespace warpsim::exec
