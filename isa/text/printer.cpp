// Prints the text form. Whatever has its default value is left out.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "isa/definition.h"
#include "isa/lanes.h"
#include "isa/names.h"
#include "isa/text.h"
#include "isa/text/scanner.h"
#include "isa/text/syntax.h"
#include "isa/types.h"

namespace warpsim::isa {
namespace {

using Kind = Operand::Kind;

std::string string_literal(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') result += '\\';
    result += c == '\n' ? 'n' : c;
  }
  return result + '"';
}

std::string name_text(const std::string& name) {
  return text::is_word(name) && !text::register_named(name) ? name : string_literal(name);
}

std::string integer_text(uint64_t bits) {
  const auto value = static_cast<int64_t>(bits);
  return value > -1000 && value < 1000 ? fmt::format("{}", value) : fmt::format("{:#x}", value);
}

std::string number_text(uint64_t bits, Type type) {
  const auto single = std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == Type::f32 && bits >> 32 == 0 && (bits == 0 || std::isnormal(single))) return fmt::format("{}", single);
  const auto wide = std::bit_cast<double>(bits);
  if (type == Type::f64 && std::isnormal(wide)) return fmt::format("{}", wide);
  return is_float(type) && bits != 0 ? fmt::format("{:#x}", bits) : integer_text(bits);
}

std::string primary_text(const Operand& operand, Type type) {
  const std::string width = operand.width == words_of(type) ? "" : fmt::format(":{}", 32 * operand.width);
  if (operand.kind == Kind::immediate) return number_text(operand.value, type) + width;
  if (operand.kind == Kind::constant) return fmt::format("c[{}][{:#x}]{}", operand.index, operand.value, width);
  if (operand.kind == Kind::special) return std::string(name_of(static_cast<Special>(operand.index)));
  if (operand.kind == Kind::label) return fmt::format("L{}", operand.index);
  const std::string name = text::register_name(operand);
  if (operand.is_register() && operand.index == Operand::hardwired) return name + width;
  return operand.width == 1 ? name : fmt::format("{}:{}", name, operand.index + operand.width - 1);
}

std::string operand_text(const Operand& operand, Type type = Type::b32) {
  std::string text = primary_text(operand, type);
  const bool has_suffix = operand.half != Operand::Half::both || operand.reuse;
  // A sign or a suffix would otherwise run into the digits.
  if (operand.kind == Kind::immediate && (operand.negate || has_suffix)) text = fmt::format("({})", text);
  if (operand.absolute) text = fmt::format("|{}|", text);
  const char* inverter = operand.is_predicate() ? "!" : "~";
  const char* half = operand.half == Operand::Half::low ? ".h0" : ".h1";
  return fmt::format("{}{}{}{}{}", operand.invert ? inverter : "", operand.negate ? "-" : "", text,
                     operand.half != Operand::Half::both ? half : "", operand.reuse ? ".reuse" : "");
}

// Empty unless the sources start with an address that brackets can express.
std::string address_text(const Instruction& instruction) {
  const auto& roles = sources_of(instruction.opcode).roles;
  if (instruction.sources.size() < 3 || roles.empty() || roles.front() != OperandList::Role::address) return "";
  const Operand& base = instruction.sources[0];
  const Operand& index = instruction.sources[1];
  const Operand& offset = instruction.sources[2];
  const bool in_bank = offset.kind == Kind::constant && instruction.has(Modifier::const_);
  if (!base.is_register() || !index.is_register() || (!in_bank && offset != Operand::immediate(offset.value)))
    return "";

  std::vector<std::string> terms;
  if (base != Operand::zero() || index != Operand::zero()) terms.push_back(operand_text(base));
  if (index != Operand::zero()) terms.push_back(operand_text(index));
  if (!in_bank && !terms.empty() && static_cast<int64_t>(offset.value) < 0) {
    return fmt::format("[{} - {}]", fmt::join(terms, " + "), integer_text(-offset.value));
  }
  if (in_bank || terms.empty() || offset.value != 0) terms.push_back(operand_text(offset));
  return fmt::format("[{}]", fmt::join(terms, " + "));
}

std::string operands_text(const Instruction& instruction) {
  std::vector<std::string> destinations;
  destinations.reserve(instruction.destinations.size());
  for (const Operand& operand : instruction.destinations) destinations.push_back(operand_text(operand));
  std::vector<std::string> sources;
  if (std::string address = address_text(instruction); !address.empty()) sources.push_back(std::move(address));
  for (size_t i = 3 * sources.size(); i < instruction.sources.size(); ++i) {
    sources.push_back(operand_text(instruction.sources[i], text::source_type(instruction, i)));
  }
  const char* separator = destinations.size() > destinations_of(instruction.opcode).required ? " <- " : ", ";
  return fmt::format("{}{}{}", fmt::join(destinations, ", "), destinations.empty() || sources.empty() ? "" : separator,
                     fmt::join(sources, ", "));
}

void add_control(std::vector<std::string>& fields, const Control& control) {
  fields.push_back(fmt::format("stall={}", control.stall));
  if (control.yield) fields.emplace_back("yield");
  if (control.write_counter != Control::no_counter) fields.push_back(fmt::format("write={}", control.write_counter));
  if (control.read_counter != Control::no_counter) fields.push_back(fmt::format("read={}", control.read_counter));
  std::vector<unsigned> waits;
  for_each_bit(unsigned{control.wait_mask}, [&](unsigned counter) { waits.push_back(counter); });
  if (!waits.empty()) fields.push_back(fmt::format("wait={}", fmt::join(waits, ",")));
}

// Empty if the cost is the default one.
std::string cost_text(const Cost& cost, uint32_t default_address) {
  std::vector<std::string> fields;
  if (cost.pipe) fields.push_back(fmt::format("pipe={}", name_of(*cost.pipe)));
  if (cost.issues != Cost{}.issues) fields.push_back(fmt::format("issues={}", cost.issues));
  if (cost.depth != Cost{}.depth) fields.push_back(fmt::format("depth={}", cost.depth));
  if (cost.xu_issues != 0) fields.push_back(fmt::format("xu={}", cost.xu_issues));
  if (cost.address != default_address) fields.push_back(fmt::format("at={:#x}", cost.address));
  if (cost.control) add_control(fields, *cost.control);
  return fields.empty() ? "" : fmt::format("{{{}}}", fmt::join(fields, " "));
}

// Sixteen bytes to a line.
std::string data_text(std::string_view directive, std::span<const std::byte> bytes) {
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    text += i % 16 == 0 ? fmt::format("  .{} b8 ", directive) : ", ";
    text += fmt::format("{:#04x}{}", static_cast<uint8_t>(bytes[i]), i % 16 == 15 || i + 1 == bytes.size() ? "\n" : "");
  }
  return text;
}

std::string relocations_text(const std::vector<Relocation>& relocations) {
  std::string text;
  for (const Relocation& relocation : relocations) {
    text += fmt::format("  .relocate {}, {}, {}{}\n", relocation.offset, name_text(relocation.symbol),
                        relocation.addend, relocation.generic ? "" : ", bank");
  }
  return text;
}

std::string signature_text(const Signature& signature) {
  std::vector<std::string> parameters;
  uint32_t end = 0;
  for (const Parameter& parameter : signature.parameters) {
    std::string text = fmt::format("{} {}", name_of(parameter.type), name_text(parameter.name));
    if (parameter.size != bytes_of(parameter.type)) text += fmt::format("[{}]", parameter.size);
    if (parameter.offset != text::default_offset(parameter, end)) text += fmt::format(" @{}", parameter.offset);
    parameters.push_back(text);
    end = parameter.offset + parameter.size;
  }
  return fmt::format(".kernel {}({})\n", name_text(signature.name), fmt::join(parameters, ", "));
}

std::string directives_text(const Kernel& kernel) {
  std::string text;
  const auto add = [&](bool wanted, std::string_view name, const auto& value) {
    if (wanted) text += fmt::format("  .{} {}\n", name, value);
  };
  const Dim3& block = kernel.required_block;
  add(kernel.route != Route::isa, "route", name_of(kernel.route));
  add(!kernel.route_reason.empty(), "reason", string_literal(kernel.route_reason));
  add(!kernel.compiler.empty(), "compiler", string_literal(kernel.compiler));
  add(kernel.architecture != Kernel{}.architecture, "architecture", kernel.architecture);
  add(true, "registers", kernel.registers);
  add(kernel.shared_bytes != 0, "shared", kernel.shared_bytes);
  for (const auto& [name, address, size] : kernel.shared_variables)
    add(true, "shared_variable", fmt::format("{}, {:#x}, {}", string_literal(name), address, size));
  for (size_t index = 0; index < kernel.signature.parameters.size(); ++index) {
    const Parameter& parameter = kernel.signature.parameters[index];
    add(parameter.role != Parameter::Role::unknown, "parameter",
        fmt::format("{}, {}, {}, {}", index, name_of(parameter.role), name_of(parameter.element),
                    string_literal(parameter.declared)));
  }
  add(kernel.stack_bytes != 0, "stack", kernel.stack_bytes);
  add(kernel.spill_bytes != 0, "spill", kernel.spill_bytes);
  add(kernel.max_threads != 0, "max_threads", kernel.max_threads);
  add(block != Kernel{}.required_block, "block", fmt::format("{}, {}, {}", block.x, block.y, block.z));
  if (kernel.recursive) text += "  .recursive\n";
  for (const std::string& file : kernel.files) add(true, "file", string_literal(file));
  for (const auto& [pointer, target] : kernel.functions)
    add(true, "function", fmt::format("{:#x}, L{}", pointer, target));
  return text + data_text("data", kernel.kernel_bank) + data_text("relocation_data", kernel.relocation_bank) +
         relocations_text(kernel.relocations);
}

std::set<uint32_t> label_targets(const Kernel& kernel) {
  std::set<uint32_t> targets;
  for (const auto& [pointer, target] : kernel.functions) targets.insert(target);
  for (const Instruction& instruction : kernel.code) {
    for (const Operand& source : instruction.sources) {
      if (source.kind == Kind::label) targets.insert(source.index);
    }
  }
  return targets;
}

}  // namespace

std::string to_text(const Instruction& instruction) {
  std::string text = mnemonic_of(instruction);
  if (instruction.guard != Operand::always()) text = fmt::format("@{} {}", operand_text(instruction.guard), text);
  const std::string operands = operands_text(instruction);
  return operands.empty() ? text : text + ' ' + operands;
}

std::string to_text(const Kernel& kernel) {
  std::string text = signature_text(kernel.signature) + directives_text(kernel);
  const std::set<uint32_t> targets = label_targets(kernel);
  SourceLine location;
  for (uint32_t index = 0; index < kernel.code.size(); ++index) {
    const Instruction& instruction = kernel.code[index];
    if (targets.contains(index)) text += fmt::format("L{}:\n", index);
    if (instruction.source != location && instruction.source.file < kernel.files.size()) {
      location = instruction.source;
      text += fmt::format("  .loc {} {}\n", location.file, location.line);
    }
    const std::string cost = cost_text(instruction.cost, text::default_address(kernel, index));
    text += fmt::format("    {:<{}}{}{}\n", to_text(instruction), cost.empty() ? 0 : 56, cost.empty() ? "" : " ", cost);
  }
  return text;
}

std::string to_text(const Variable& variable) {
  const bool constant = variable.space == Variable::Space::constant;
  return fmt::format(
      ".{} {} .size {} .align {}{}{}\n{}{}", constant ? "const" : "global", name_text(variable.name), variable.size,
      variable.alignment, constant ? fmt::format(" .offset {}", variable.bank_offset) : "",
      variable.managed ? " .managed" : "", data_text("data", variable.initial), relocations_text(variable.relocations));
}

}  // namespace warpsim::isa
