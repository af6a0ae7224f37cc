// What ends a run with exit status 1.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "isa/program.h"

namespace warpsim::exec {

// what() is the whole message: place, kind, kernel, block and thread, and the nearest allocation.
struct Fault : std::runtime_error {
  enum class Kind : uint8_t {
    out_of_bounds,
    misaligned,
    use_after_free,
    stack_overflow,
    illegal_instruction,
    assertion,
    trap,
    deadlock,
    limit,  // --max-cycles or --max-instructions.
  };

  Fault(Kind fault_kind, const std::string& message) : std::runtime_error(message), kind(fault_kind) {}

  Kind kind;
  std::string kernel;  // Mangled.
  std::string file;
  uint32_t line = 0;
  std::optional<isa::Dim3> block;
  std::optional<isa::Dim3> thread;
};

std::string_view name_of(Fault::Kind kind);

// A C++ name as people write it. Any other name stays as it is.
std::string demangled(const std::string& name);

}  // namespace warpsim::exec
