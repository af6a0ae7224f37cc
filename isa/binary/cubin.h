// What a linked sm_90 cubin says about its kernels, functions, variables and constant banks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/binary/elf.h"
#include "isa/sass/sass.h"

namespace warpsim::isa::binary {

class Cubin {
 public:
  explicit Cubin(std::string file);
  Cubin(const Cubin&) = delete;
  Cubin& operator=(const Cubin&) = delete;

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const std::vector<Signature>& kernels() const { return signatures_; }
  [[nodiscard]] uint32_t registers(size_t kernel) const { return resources_[kernel].registers; }
  [[nodiscard]] std::vector<Variable> variables() const;
  // All of kernels()[index] but its code. Throws std::invalid_argument if it needs clusters.
  [[nodiscard]] Kernel describe(size_t index) const;
  // All but their listings.
  [[nodiscard]] sass::Functions functions() const;

 private:
  struct Resources {
    uint32_t registers = 0;
    uint32_t frame_bytes = 0;
    uint32_t stack_bytes = 0;
  };

  void read_kernels();
  void name_variables();
  // `size` bytes from `start`, with pointers to functions written in, and the relocations that are left.
  [[nodiscard]] std::pair<std::vector<std::byte>, std::vector<Relocation>> relocate(const Elf::Section& section,
                                                                                    uint64_t start,
                                                                                    uint64_t size) const;

  std::string file_;
  Elf elf_;
  std::vector<Signature> signatures_;
  std::vector<Resources> resources_;         // By kernel.
  std::vector<std::string> variable_names_;  // By symbol; empty for one that is not a variable.
};

}  // namespace warpsim::isa::binary
