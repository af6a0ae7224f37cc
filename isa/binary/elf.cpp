#include "isa/binary/elf.h"

#include <elf.h>

namespace warpsim::isa::binary {
namespace {

template <typename Table>
auto& checked(Table& table, uint64_t index) {
  if (index >= table.size()) {
    throw std::invalid_argument("the cubin is corrupt: it refers to a section or symbol that it does not have");
  }
  return table[index];
}

bool holds_code(const Elf::Section& section) { return section.name.starts_with(".text."); }

}  // namespace

Elf::Elf(Bytes file) {
  const auto header = file.read<Elf64_Ehdr>(0);
  if (!file.view().starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_CUDA) {
    throw std::invalid_argument("the machine code is not a 64-bit CUDA ELF file");
  }
  if (header.e_type != ET_EXEC) throw std::invalid_argument("the cubin is not linked: link it with nvcc -dlink");

  std::vector<Elf64_Shdr> headers;
  const Bytes table = file.slice(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  for (uint64_t at = 0; at < table.size(); at += sizeof(Elf64_Shdr)) headers.push_back(table.read<Elf64_Shdr>(at));
  const auto data = [&](const Elf64_Shdr& section) {
    return section.sh_type == SHT_NOBITS ? Bytes() : file.slice(section.sh_offset, section.sh_size);
  };

  const Bytes names = data(checked(headers, header.e_shstrndx));
  for (const Elf64_Shdr& section : headers) {
    const std::string_view name = names.string_at(section.sh_name);
    section_by_name_.emplace(name, sections_.size());
    sections_.push_back(
        {.name = name, .size = section.sh_size, .alignment = section.sh_addralign, .data = data(section)});
  }
  for (const Elf64_Shdr& section : headers) {
    if (section.sh_type == SHT_SYMTAB) read_symbols(data(section), data(checked(headers, section.sh_link)));
  }
  for (const Elf64_Shdr& section : headers) {
    if (section.sh_type != SHT_REL && section.sh_type != SHT_RELA) continue;
    Section& target = checked(sections_, section.sh_info);
    if (target.name.starts_with(".nv.") || holds_code(target))
      read_relocations(data(section), section.sh_type == SHT_RELA, target);
  }
}

const Elf::Symbol& Elf::symbol(uint32_t index) const { return checked(symbols_, index); }

const Elf::Section& Elf::section(std::string_view name) const {
  static const Section absent;
  const auto found = section_by_name_.find(name);
  return found == section_by_name_.end() ? absent : sections_[found->second];
}

void Elf::read_symbols(Bytes table, Bytes names) {
  for (uint64_t at = 0; at < table.size(); at += sizeof(Elf64_Sym)) {
    const auto symbol = table.read<Elf64_Sym>(at);
    const uint32_t section = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : 0;
    checked(sections_, section);
    symbols_.push_back({.name = names.string_at(symbol.st_name),
                        .type = static_cast<uint8_t>(ELF64_ST_TYPE(symbol.st_info)),
                        .other = symbol.st_other,
                        .section = section,
                        .value = symbol.st_value,
                        .size = symbol.st_size});
  }
}

void Elf::read_relocations(Bytes table, bool with_addends, Section& target) {
  for (uint64_t at = 0; at < table.size(); at += with_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel)) {
    const auto relocation = table.read<Elf64_Rel>(at);
    const auto symbol = static_cast<uint32_t>(ELF64_R_SYM(relocation.r_info));
    checked(symbols_, symbol);
    const auto in_place = with_addends || holds_code(target) ? 0 : target.data.read<int64_t>(relocation.r_offset);
    target.relocations.push_back({.offset = relocation.r_offset,
                                  .type = static_cast<uint32_t>(ELF64_R_TYPE(relocation.r_info)),
                                  .symbol = symbol,
                                  .addend = with_addends ? table.read<Elf64_Rela>(at).r_addend : in_place});
  }
}

}  // namespace warpsim::isa::binary
