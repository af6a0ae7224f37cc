// A program loaded on a device: its variables in memory, and its kernels, each lowered when first wanted.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "isa/decoded.h"
#include "isa/program.h"
#include "sim/exec/memory.h"

namespace warpsim::exec {

class Module;

struct LoadedKernel {
  const Module* module = nullptr;
  isa::Kernel kernel;
  isa::DecodedKernel decoded;
};

class Module {
 public:
  struct Symbol {
    Address address = 0;  // In global memory, for constant variables too.
    uint64_t size = 0;
  };

  Module(std::unique_ptr<isa::Program> program, Memory& memory);

  [[nodiscard]] const isa::Program& program() const;
  [[nodiscard]] std::optional<Symbol> symbol(std::string_view name) const;
  // program().kernels()[index], valid for as long as the module is.
  const LoadedKernel& kernel(size_t index);
};

}  // namespace warpsim::exec
