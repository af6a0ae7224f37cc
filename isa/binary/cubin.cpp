// Attribute numbers and section names are as `cuobjdump -elf` shows them.
#include "isa/binary/cubin.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <span>
#include <tuple>
#include <unordered_set>

#include "isa/abi.h"

namespace warpsim::isa::binary {
namespace {

// Flags in a symbol's st_other.
constexpr uint8_t managed_flag = 0x04;
constexpr uint8_t entry_flag = 0x10;

// Relocation types.
constexpr uint32_t address_64 = 2;
constexpr uint32_t generic_address_64 = 4;
constexpr uint32_t function_descriptor_64 = 35;
constexpr uint32_t call_target = 75;
constexpr uint32_t unified_address_64 = 102;

constexpr uint32_t unknown_stack = 0xffffffff;

enum class Attribute : uint8_t {
  max_threads = 0x05,
  externals = 0x0f,
  required_threads = 0x10,
  frame_size = 0x11,
  min_stack_size = 0x12,
  parameter = 0x17,
  register_count = 0x2f,
  cluster_size = 0x3d,
  large_parameter = 0x45,
  annotations = 0x55,
};

// Calls visit(attribute, value) for each record of a .nv.info section whose value follows its header.
template <typename Visit>
void for_each_attribute(const Elf::Section& section, Visit visit) {
  struct Record {
    uint8_t format;
    Attribute attribute;
    uint16_t size;
  };
  constexpr uint8_t sized_format = 4;
  for (uint64_t at = 0; at < section.data.size();) {
    const auto record = section.data.read<Record>(at);
    at += sizeof(Record);
    if (record.format != sized_format) continue;
    visit(record.attribute, section.data.slice(at, record.size));
    at += record.size;
  }
}

const Elf::Section& section_of(const Elf& elf, std::string_view prefix, std::string_view kernel) {
  return elf.section(fmt::format("{}.{}", prefix, kernel));
}

Signature read_signature(const Elf& elf, std::string_view name) {
  struct Record {
    uint32_t index;
    uint16_t ordinal;
    uint16_t offset;
    uint32_t size_and_flags;
  };
  std::map<uint16_t, Parameter> by_ordinal;
  for_each_attribute(section_of(elf, ".nv.info", name), [&](Attribute attribute, Bytes value) {
    if (attribute != Attribute::parameter && attribute != Attribute::large_parameter) return;
    const auto record = value.read<Record>(0);
    by_ordinal[record.ordinal] = {
        .name = fmt::format("{}_param_{}", name, record.ordinal),
        .offset = record.offset,
        .size = attribute == Attribute::parameter ? record.size_and_flags >> 18 : record.size_and_flags & 0xffff};
  });
  Signature signature{.name = std::string(name)};
  for (auto& [ordinal, parameter] : by_ordinal) {
    if (parameter.offset < signature.argument_bytes()) {
      throw std::invalid_argument(fmt::format("the cubin is corrupt: the parameters of {} overlap", name));
    }
    signature.parameters.push_back(std::move(parameter));
  }
  return signature;
}

void read_function_attributes(const Elf& elf, std::string_view name, sass::Function& function) {
  struct Annotation {
    uint32_t kind;
    uint32_t offset;
  };
  constexpr uint32_t spill_or_refill = 1;
  for_each_attribute(section_of(elf, ".nv.info", name), [&](Attribute attribute, Bytes value) {
    for (uint64_t at = 0; attribute == Attribute::externals && at < value.size(); at += sizeof(uint32_t)) {
      function.externals.push_back(elf.symbol(value.read<uint32_t>(at)).name);
    }
    for (uint64_t at = 0; attribute == Attribute::annotations && at < value.size(); at += sizeof(Annotation)) {
      const auto annotation = value.read<Annotation>(at);
      if (annotation.kind != spill_or_refill) break;
      function.spills.push_back(annotation.offset);
    }
  });
}

std::string compiler_of(const Elf& elf) {
  const Bytes note = elf.section(".note.nv.tkinfo").data;
  const size_t at = note.view().find("Cuda compilation tools");
  return at == std::string_view::npos ? "" : std::string(note.string_at(at));
}

bool holds_constants(const Elf::Section& section) { return section.name == ".nv.constant3"; }

bool is_kernel(const Elf::Symbol& symbol) {
  return symbol.type == STT_FUNC && (symbol.other & entry_flag) != 0 && symbol.section != 0;
}

// The same in every kernel, and apart from any offset into code.
uint32_t function_pointer(uint32_t symbol) {
  constexpr uint32_t first = 0x40000000;
  return first + symbol * abi::instruction_bytes;
}

// A relocation with an addend is for a return address.
std::vector<bool> symbols_pointed_to(const Elf& elf) {
  std::vector<bool> found(elf.symbols().size());
  for (const Elf::Section& section : elf.sections()) {
    for (const Elf::Relocation& relocation : section.relocations) {
      if (relocation.type != call_target && relocation.addend == 0) found[relocation.symbol] = true;
    }
  }
  return found;
}

// The compute_ architecture that the code was compiled for. The ELF header had it until CUDA 13.
uint32_t virtual_architecture(const Elf& elf, Bytes file) {
  constexpr uint64_t place_in_note = 26;
  const Bytes note = elf.section(".note.nv.cuinfo").data;
  return note.size() != 0 ? note.read<uint16_t>(place_in_note) : file.read<Elf64_Ehdr>(0).e_flags >> 16 & 0xff;
}

}  // namespace

Cubin::Cubin(std::string file) : file_(std::move(file)), elf_(Bytes(file_)) {
  read_kernels();
  name_variables();
}

void Cubin::read_kernels() {
  std::map<uint32_t, Resources> by_symbol;
  for_each_attribute(elf_.section(".nv.info"), [&](Attribute attribute, Bytes value) {
    const auto set = [&](uint32_t Resources::* field) {
      by_symbol[value.read<uint32_t>(0)].*field = value.read<uint32_t>(4);
    };
    if (attribute == Attribute::register_count) set(&Resources::registers);
    if (attribute == Attribute::frame_size) set(&Resources::frame_bytes);
    if (attribute == Attribute::min_stack_size) set(&Resources::stack_bytes);
  });
  for (uint32_t index = 0; index < elf_.symbols().size(); ++index) {
    const Elf::Symbol& symbol = elf_.symbols()[index];
    if (!is_kernel(symbol)) continue;
    signatures_.push_back(read_signature(elf_, symbol.name));
    resources_.push_back(by_symbol[index]);
  }
}

// Linked files may each have a private symbol of the same name.
void Cubin::name_variables() {
  std::unordered_set<std::string_view> taken;
  for (const Elf::Symbol& symbol : elf_.symbols()) {
    const Elf::Section& section = elf_.sections()[symbol.section];
    std::string name;
    if (symbol.type == STT_OBJECT && (holds_constants(section) || section.name.starts_with(".nv.global"))) {
      name = symbol.name;
      if (!taken.insert(symbol.name).second) name += fmt::format("${}", variable_names_.size());
    }
    variable_names_.push_back(std::move(name));
  }
}

std::pair<std::vector<std::byte>, std::vector<Relocation>> Cubin::relocate(const Elf::Section& section, uint64_t start,
                                                                           uint64_t size) const {
  if (section.data.size() == 0) return {};
  const auto source = std::as_bytes(std::span(section.data.slice(start, size).view()));
  std::vector<std::byte> data(source.begin(), source.end());
  std::vector<Relocation> left;
  for (const Elf::Relocation& relocation : section.relocations) {
    const uint64_t offset = relocation.offset - start;
    if (offset >= size) continue;
    const Elf::Symbol& symbol = elf_.symbols()[relocation.symbol];
    const std::string& variable = variable_names_[relocation.symbol];
    const bool known = relocation.type == address_64 || relocation.type == generic_address_64 ||
                       relocation.type == function_descriptor_64 || relocation.type == unified_address_64;
    if (!known || size - offset < sizeof(uint64_t) || (symbol.type != STT_FUNC && variable.empty())) {
      throw std::invalid_argument(fmt::format("the cubin's section {} has an unsupported relocation, of type {}, to {}",
                                              section.name, relocation.type, symbol.name));
    }
    if (symbol.type == STT_FUNC) {
      const uint64_t pointer = function_pointer(relocation.symbol) + relocation.addend;
      std::memcpy(&data[offset], &pointer, sizeof(pointer));
    } else {
      left.push_back({.offset = offset,
                      .symbol = variable,
                      .addend = relocation.addend,
                      .generic = relocation.type != address_64 || !holds_constants(elf_.sections()[symbol.section])});
    }
  }
  return {std::move(data), std::move(left)};
}

std::vector<Variable> Cubin::variables() const {
  std::vector<Variable> variables;
  for (uint32_t index = 0; index < elf_.symbols().size(); ++index) {
    if (variable_names_[index].empty()) continue;
    const Elf::Symbol& symbol = elf_.symbols()[index];
    const Elf::Section& section = elf_.sections()[symbol.section];
    // A symbol does not record its alignment, but its place in the section bounds it.
    const int alignment_bits = std::countr_zero(symbol.value | section.alignment | abi::bank_bytes);
    Variable variable{.name = variable_names_[index],
                      .managed = (symbol.other & managed_flag) != 0,
                      .size = symbol.size,
                      .alignment = 1U << alignment_bits};
    if (holds_constants(section)) {
      variable.space = Variable::Space::constant;
      variable.bank_offset = static_cast<uint32_t>(symbol.value);
    }
    std::tie(variable.initial, variable.relocations) = relocate(section, symbol.value, symbol.size);
    variables.push_back(std::move(variable));
  }
  return variables;
}

Kernel Cubin::describe(size_t index) const {
  const Resources& resources = resources_[index];
  Kernel kernel{.signature = signatures_[index], .route = Route::machine, .compiler = compiler_of(elf_)};
  const std::string& name = kernel.signature.name;
  kernel.architecture = virtual_architecture(elf_, Bytes(file_));
  kernel.registers = resources.registers;
  kernel.recursive = resources.stack_bytes == unknown_stack;
  kernel.stack_bytes = kernel.recursive ? resources.frame_bytes : resources.stack_bytes;
  const uint64_t shared_end = std::max<uint64_t>(section_of(elf_, ".nv.shared", name).size, abi::shared_start);
  kernel.shared_bytes = static_cast<uint32_t>(shared_end - abi::shared_start);

  for_each_attribute(section_of(elf_, ".nv.info", name), [&](Attribute attribute, Bytes value) {
    if (attribute == Attribute::max_threads) kernel.max_threads = static_cast<uint32_t>(value.read<Dim3>(0).count());
    if (attribute == Attribute::required_threads) kernel.required_block = value.read<Dim3>(0);
    if (attribute == Attribute::cluster_size && value.read<Dim3>(0).count() > 1) {
      throw std::invalid_argument(name + ": thread block clusters are not supported");
    }
  });

  const Elf::Section& literals = section_of(elf_, ".nv.constant2", name);
  const Elf::Section& addresses = elf_.section(".nv.constant4");
  kernel.kernel_bank = relocate(literals, 0, literals.size).first;
  std::tie(kernel.relocation_bank, kernel.relocations) = relocate(addresses, 0, addresses.size);
  return kernel;
}

sass::Functions Cubin::functions() const {
  const std::vector<bool> pointed_to = symbols_pointed_to(elf_);
  sass::Functions functions;
  for (uint32_t index = 0; index < elf_.symbols().size(); ++index) {
    const Elf::Symbol& symbol = elf_.symbols()[index];
    // A function that does not start its section is part of a kernel.
    if (symbol.type != STT_FUNC || symbol.value != 0) continue;
    const Elf::Section& section = elf_.sections()[symbol.section];
    sass::Function& function = functions[symbol.name];
    function.encoding = section.data.view();
    if (pointed_to[index] && !is_kernel(symbol)) function.pointer = function_pointer(index);
    read_function_attributes(elf_, symbol.name, function);
    for (const Elf::Relocation& relocation : section.relocations) {
      const std::string_view variable = variable_names_[relocation.symbol];
      function.references[static_cast<uint32_t>(relocation.offset)] = {
          variable.empty() ? elf_.symbol(relocation.symbol).name : variable, relocation.addend};
    }
  }
  return functions;
}

}  // namespace warpsim::isa::binary
