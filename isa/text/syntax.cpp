// What the text form's parser and printer must agree on.
#include "isa/text/syntax.h"

#include <algorithm>
#include <charconv>

#include "isa/abi.h"
#include "isa/definition.h"
#include "isa/types.h"

namespace warpsim::isa::text {
namespace {

struct RegisterFile {
  Operand::Kind kind;
  std::string_view prefix;
  std::string_view hardwired;
};

constexpr std::array<RegisterFile, 5> register_files{{
    {Operand::Kind::reg, "r", "rz"},
    {Operand::Kind::uniform_reg, "ur", "urz"},
    {Operand::Kind::pred, "p", "pt"},
    {Operand::Kind::uniform_pred, "up", "upt"},
    {Operand::Kind::barrier, "b", ""},
}};

// Whether a source is a count, a position, a high word or part of an address, whatever the instruction's type.
bool is_word_source(const Instruction& instruction, size_t position) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  if (opcode == shl || opcode == shr || opcode == bfe) return position >= 1;
  if (opcode == bfi || opcode == mul) return position >= 2;
  if (instruction.type() == Type::f64 && instruction.has(Modifier::hi)) return true;
  const auto& roles = sources_of(opcode).roles;
  return opcode == shf || (!roles.empty() && roles.front() == OperandList::Role::address && position < 3);
}

}  // namespace

std::optional<Operand> register_named(std::string_view word) {
  for (const RegisterFile& file : register_files) {
    if (!word.starts_with(file.prefix)) continue;
    if (word == file.hardwired) return Operand{.kind = file.kind};
    uint16_t index = 0;
    const char* const last = std::to_address(word.end());
    const auto [end, error] = std::from_chars(word.data() + file.prefix.size(), last, index);
    if (error == std::errc() && end == last) return Operand{.kind = file.kind, .index = index};
  }
  return std::nullopt;
}

std::string register_name(const Operand& operand) {
  const RegisterFile& file = *std::ranges::find(register_files, operand.kind, &RegisterFile::kind);
  if (operand.index == Operand::hardwired) return std::string(file.hardwired);
  return std::string(file.prefix) + std::to_string(operand.index);
}

Type source_type(const Instruction& instruction, size_t position) {
  if (is_word_source(instruction, position)) return Type::u32;
  if (instruction.opcode == Opcode::tex || instruction.opcode == Opcode::tld4) {
    const bool is_coordinate_or_level = position == 1 || position == 2;
    return is_coordinate_or_level && !is_integer(instruction.types[1]) ? Type::f32 : Type::b32;
  }
  if (instruction.has(Modifier::wide) && position == 2 && bits_of(instruction.type()) == 32) return Type::u64;
  const bool converts = instruction.opcode == Opcode::cvt || instruction.opcode == Opcode::set;
  const Type type = instruction.types[converts ? 1 : 0];
  return bits_of(type) < 8 || bits_of(type) > 64 ? Type::b32 : type;
}

uint32_t default_address(const Kernel& kernel, size_t index) {
  if (index == 0) return 0;
  const Cost& previous = kernel.code[index - 1].cost;
  return previous.address + previous.issues * abi::instruction_bytes;
}

uint32_t default_offset(const Parameter& parameter, uint32_t end) {
  const uint32_t alignment = std::max(1U, bytes_of(parameter.type));
  return (end + alignment - 1) / alignment * alignment;
}

}  // namespace warpsim::isa::text
