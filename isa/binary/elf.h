// The parts of a 64-bit little-endian ELF file that a cubin uses: sections, symbols and relocations.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/binary/bytes.h"

namespace warpsim::isa::binary {

class Elf {
 public:
  struct Relocation {
    uint64_t offset = 0;
    uint32_t type = 0;
    uint32_t symbol = 0;
    int64_t addend = 0;
  };

  struct Section {
    std::string_view name;
    uint64_t size = 0;
    uint64_t alignment = 1;
    Bytes data;  // Empty where the section takes no room in the file.
    std::vector<Relocation> relocations;
  };

  struct Symbol {
    std::string_view name;
    uint8_t type = 0;
    uint8_t other = 0;
    uint32_t section = 0;  // 0 if it is not defined here.
    uint64_t value = 0;
    uint64_t size = 0;
  };

  // Checks every index and length. The result points into `file`.
  explicit Elf(Bytes file);

  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }
  [[nodiscard]] const Symbol& symbol(uint32_t index) const;
  // An empty section if there is none of that name.
  [[nodiscard]] const Section& section(std::string_view name) const;

 private:
  void read_symbols(Bytes table, Bytes names);
  void read_relocations(Bytes table, bool with_addends, Section& target);

  std::vector<Section> sections_;
  std::vector<Symbol> symbols_;
  std::unordered_map<std::string_view, size_t> section_by_name_;
};

}  // namespace warpsim::isa::binary
