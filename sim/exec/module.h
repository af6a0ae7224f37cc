// A program loaded on a device: its variables in memory, and its kernels, each lowered when first wanted.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/decoded.h"
#include "isa/program.h"
#include "sim/exec/memory.h"

namespace warpsim::exec {

class Module;

// Instructions up to `end` that can be run back to back, and how many machine instructions they stand for.
struct Run {
  uint32_t end = 0;
  uint32_t issues = 0;
};

struct LoadedKernel {
  const Module* module = nullptr;
  isa::Kernel kernel;
  isa::DecodedKernel decoded;
  std::vector<Run> runs;                   // The one from each instruction on.
  std::vector<uint32_t> index_by_address;  // Into the code, for each abi::instruction_bytes of code address.
  std::vector<std::byte> relocation_bank;  // With the addresses filled in.
  bool points_to_arguments = false;        // It needs a copy of them in global memory.
  bool has_barriers = false;
  bool uses_reserved_shared = false;  // It may touch the shared memory below abi::shared_start.

  // For machine code, which says less about its source: the same kernel from the program's PTX. Null if there is none.
  // It is lowered when first wanted.
  [[nodiscard]] const isa::Kernel* ptx_twin() const;
  // Those of the kernel, or of its twin if that takes as much shared memory.
  [[nodiscard]] std::span<const isa::SharedVariable> shared_variables() const;
};

class Module {
 public:
  struct Symbol {
    Address address = 0;  // In global memory, for constant variables too.
    uint64_t size = 0;
  };

  using Symbols = std::map<std::string, Symbol, std::less<>>;

  Module(std::unique_ptr<isa::Program> program, Memory& memory);
  // For variables that are in memory already.
  Module(std::unique_ptr<isa::Program> program, Symbols symbols, Symbol constant_bank);

  [[nodiscard]] const isa::Program& program() const { return *program_; }
  [[nodiscard]] std::optional<Symbol> symbol(std::string_view name) const;
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  // program().kernels()[index], valid for as long as the module is.
  const LoadedKernel& kernel(size_t index);
  // Where the __constant__ variables are.
  [[nodiscard]] Symbol constant_bank() const { return constant_bank_; }
  [[nodiscard]] const isa::Kernel* ptx_twin(const std::string& kernel) const;

 private:
  void relocate(std::span<std::byte> bytes, const std::vector<isa::Relocation>& relocations) const;

  std::unique_ptr<isa::Program> program_;
  Symbols symbols_;
  Symbol constant_bank_;
  std::vector<std::unique_ptr<LoadedKernel>> kernels_;
  mutable std::optional<std::unique_ptr<isa::Program>> ptx_;
  mutable std::map<std::string, std::optional<isa::Kernel>> twins_;
};

}  // namespace warpsim::exec
