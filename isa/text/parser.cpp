// Parses a file of the text form: variables, kernels, their directives and their names.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "isa/abi.h"
#include "isa/names.h"
#include "isa/text.h"
#include "isa/text/instruction_parser.h"
#include "isa/text/syntax.h"
#include "isa/types.h"

namespace warpsim::isa {
namespace {

using text::Scanner;

class TextProgram final : public Program {
 public:
  TextProgram(std::vector<Variable> variables, std::vector<Kernel> kernels)
      : variables_(std::move(variables)), kernels_(std::move(kernels)) {
    for (const Kernel& kernel : kernels_) signatures_.push_back(kernel.signature);
  }

  [[nodiscard]] const std::vector<Variable>& variables() const override { return variables_; }
  [[nodiscard]] const std::vector<Signature>& kernels() const override { return signatures_; }
  [[nodiscard]] Kernel lower(size_t index) const override { return kernels_.at(index); }

 private:
  std::vector<Variable> variables_;
  std::vector<Kernel> kernels_;
  std::vector<Signature> signatures_;
};

// TYPE number, number...
void parse_data(Scanner& scanner, std::vector<std::byte>& bytes) {
  const std::string_view name = scanner.word();
  const Type type = from_name<Type>(name).value_or(Type::none);
  const unsigned bits = bits_of(type);
  if (bits < 8 || bits > 64) throw std::invalid_argument(fmt::format("data cannot have the type `{}`", name));
  for (bool more = true; more; more = scanner.accept(",")) {
    const uint64_t value = scanner.literal(type);
    if (bits < 64 && value >> bits != 0 && ~value >> (bits - 1) != 0) {
      throw std::invalid_argument(fmt::format("{} does not fit in {} bits", static_cast<int64_t>(value), bits));
    }
    for (unsigned shift = 0; shift < bits; shift += 8) bytes.push_back(static_cast<std::byte>(value >> shift));
  }
}

// OFFSET, SYMBOL, ADDEND [, bank]
Relocation parse_relocation(Scanner& scanner, uint64_t last_offset) {
  Relocation relocation{.offset = scanner.number(last_offset)};
  scanner.expect(",");
  relocation.symbol = scanner.name();
  scanner.expect(",");
  relocation.addend = static_cast<int64_t>(scanner.literal(Type::s64));
  relocation.generic = !scanner.accept(",");
  if (!relocation.generic) scanner.expect("bank");
  return relocation;
}

// NAME, ADDRESS, BYTES
SharedVariable parse_shared_variable(Scanner& scanner) {
  SharedVariable variable{.name = scanner.name()};
  for (uint32_t* const number : {&variable.address, &variable.size}) {
    scanner.expect(",");
    *number = scanner.number<uint32_t>();
  }
  return variable;
}

// INDEX, ROLE, ELEMENT, DECLARED
void describe_parameter(Scanner& scanner, std::vector<Parameter>& parameters) {
  const auto index = scanner.number<uint32_t>();
  if (index >= parameters.size()) throw std::invalid_argument("no parameter has that number");
  scanner.expect(",");
  const auto role = from_name<Parameter::Role>(scanner.word());
  scanner.expect(",");
  const auto element = from_name<Type>(scanner.word());
  scanner.expect(",");
  if (!role || !element) throw std::invalid_argument("a parameter is a value, buffer or shared, and then has a type");
  parameters[index].role = *role;
  parameters[index].element = *element;
  parameters[index].declared = scanner.name();
}

// Of a parameter or a variable. One that reads as a register's has to be quoted, and then no operand can use it.
std::string parse_new_name(Scanner& scanner) {
  const bool quoted = scanner.at("\"");
  std::string name = scanner.name();
  if (!quoted && text::register_named(name))
    throw std::invalid_argument(fmt::format("`{}` is a register's name", name));
  return name;
}

// TYPE NAME [[BYTES]] [@OFFSET], after `end` bytes of others.
Parameter parse_parameter(Scanner& scanner, uint32_t end) {
  const auto type = from_name<Type>(Scanner(scanner).word());
  if (!type) throw scanner.expected("a parameter's type");
  scanner.word();
  Parameter parameter{.name = parse_new_name(scanner), .type = *type, .size = bytes_of(*type)};
  if (scanner.accept("[")) {
    parameter.size = scanner.number<uint16_t>();
    scanner.expect("]");
  }
  parameter.offset = scanner.accept("@") ? scanner.number<uint16_t>() : text::default_offset(parameter, end);
  if (parameter.offset < end) {
    throw std::invalid_argument(fmt::format("`{}` starts before the end of the parameter before it", parameter.name));
  }
  if (abi::arguments + parameter.offset + parameter.size > abi::bank_bytes) {
    throw std::invalid_argument(fmt::format("`{}` is past the end of its constant bank", parameter.name));
  }
  return parameter;
}

Dim3 parse_dimensions(Scanner& scanner) {
  Dim3 dimensions{.x = scanner.number<uint32_t>()};
  if (scanner.accept(",")) dimensions.y = scanner.number<uint32_t>();
  if (scanner.accept(",")) dimensions.z = scanner.number<uint32_t>();
  return dimensions;
}

std::optional<Operand> launch_shape(std::string_view name) {
  constexpr std::array<std::string_view, 6> names{"ntid_x", "ntid_y", "ntid_z", "nctaid_x", "nctaid_y", "nctaid_z"};
  static_assert(abi::grid_size == abi::block_size + sizeof(Dim3));
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return Operand::constant(abi::launch_bank, abi::block_size + (found - names.begin()) * sizeof(uint32_t));
}

bool ends_a_path(const Instruction& instruction) {
  using enum Opcode;
  const Opcode opcode = instruction.opcode;
  const bool leaves = opcode == exit || opcode == ret || opcode == brx || opcode == trap ||
                      (opcode == bra && instruction.sources.size() == 1);
  return leaves && instruction.guard == Operand::always();
}

class Parser {
 public:
  explicit Parser(const std::string& file) : file_(file) {}

  std::unique_ptr<Program> parse(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    try {
      while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        ++line_;
        Scanner scanner(line);
        parse_line(scanner);
      }
      close_section();
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("{}:{}: {}", file_, line_, error.what()));
    }
    return std::make_unique<TextProgram>(std::move(variables_), std::move(kernels_));
  }

 private:
  struct Label {
    std::string name;
    uint32_t first_use = 0;  // A line.
    std::optional<uint32_t> target;
  };

  // A kernel being read. Until it closes, its code and functions refer to labels by their place in `labels`.
  struct OpenKernel {
    Kernel kernel;
    std::vector<Label> labels;
    std::map<std::string, uint32_t> label_places;
    std::optional<uint32_t> registers;
    SourceLine location;
    uint32_t last_line = 0;
  };

  struct OpenVariable {
    Variable variable;
    std::optional<uint32_t> bank_offset;
    uint32_t line = 0;
  };

  void parse_line(Scanner& scanner) {
    while (scanner.accept(".")) directive(scanner.word(), scanner);
    if (scanner.at_end()) return;
    if (!kernel_) throw scanner.expected("a directive such as .kernel");
    if (Scanner ahead = scanner; !scanner.at("@") && text::is_word(ahead.word()) && ahead.accept(":")) {
      define_label(*kernel_, scanner.name());
      scanner = ahead;
    }
    if (!scanner.at_end()) add_instruction(*kernel_, scanner);
    if (!scanner.at_end()) throw scanner.expected("a comma or the end of the line");
  }

  void directive(std::string_view name, Scanner& scanner) {
    if (name == "kernel") {
      open_kernel(scanner);
    } else if (name == "global" || name == "const") {
      open_variable(parse_new_name(scanner), name == "const" ? Variable::Space::constant : Variable::Space::global);
    } else if (!(kernel_ && kernel_directive(*kernel_, name, scanner)) &&
               !(variable_ && variable_directive(*variable_, name, scanner))) {
      throw std::invalid_argument(fmt::format(".{} is not a directive that can stand here", name));
    }
  }

  void open_variable(const std::string& name, Variable::Space space) {
    close_section();
    if (find_variable(name) != nullptr) throw std::invalid_argument(fmt::format("`{}` is declared twice", name));
    variable_ = {.variable = {.name = name, .space = space, .alignment = 8}, .line = line_};
  }

  static bool variable_directive(OpenVariable& open, std::string_view name, Scanner& scanner) {
    Variable& variable = open.variable;
    // clang-format off
    if (name == "size") variable.size = scanner.number<uint64_t>();
    else if (name == "align") variable.alignment = scanner.number<uint32_t>();
    else if (name == "offset") open.bank_offset = scanner.number<uint16_t>();
    else if (name == "managed") variable.managed = true;
    else if (name == "data") parse_data(scanner, variable.initial);
    else if (name == "relocate") variable.relocations.push_back(parse_relocation(scanner, UINT32_MAX));
    else return false;
    // clang-format on
    return true;
  }

  void close_variable(OpenVariable& open) {
    Variable& variable = open.variable;
    if (!std::has_single_bit(variable.alignment)) throw error_at(open.line, "the alignment should be a power of two");
    variable.size = std::max<uint64_t>(variable.size, variable.initial.size());
    if (variable.space == Variable::Space::constant) {
      variable.bank_offset = open.bank_offset.value_or((bank_end_ + variable.alignment - 1) & -variable.alignment);
      if (variable.size > abi::bank_bytes || variable.bank_offset + variable.size > abi::bank_bytes) {
        throw error_at(open.line, fmt::format("the constant bank holds only {} bytes", abi::bank_bytes));
      }
      bank_end_ = std::max<uint32_t>(bank_end_, variable.bank_offset + variable.size);
    }
    for (const Relocation& relocation : variable.relocations) {
      if (relocation.offset + sizeof(uint64_t) > variable.size)
        throw error_at(open.line, "a relocation is past its end");
    }
    variable_places_[variable.name] = variables_.size();
    variables_.push_back(std::move(variable));
  }

  void open_kernel(Scanner& scanner) {
    close_section();
    Signature signature{.name = scanner.name()};
    if (!kernel_names_.insert(signature.name).second) {
      throw std::invalid_argument(fmt::format("`{}` is declared twice", signature.name));
    }
    if (scanner.accept("(") && !scanner.accept(")")) {
      for (bool more = true; more; more = scanner.accept(",")) {
        signature.parameters.push_back(parse_parameter(scanner, signature.argument_bytes()));
      }
      scanner.expect(")");
    }
    kernel_ = {.kernel = {.signature = std::move(signature)}, .last_line = line_};
  }

  bool kernel_directive(OpenKernel& open, std::string_view name, Scanner& scanner) const {
    constexpr uint64_t last_in_bank = abi::bank_bytes - sizeof(uint64_t);
    Kernel& kernel = open.kernel;
    // clang-format off
    if (name == "registers") open.registers = scanner.number<uint16_t>();
    else if (name == "shared") kernel.shared_bytes = scanner.number<uint32_t>();
    else if (name == "shared_variable") kernel.shared_variables.push_back(parse_shared_variable(scanner));
    else if (name == "parameter") describe_parameter(scanner, kernel.signature.parameters);
    else if (name == "stack") kernel.stack_bytes = scanner.number<uint32_t>();
    else if (name == "spill") kernel.spill_bytes = scanner.number<uint32_t>();
    else if (name == "recursive") kernel.recursive = true;
    else if (name == "max_threads") kernel.max_threads = scanner.number<uint32_t>();
    else if (name == "block") kernel.required_block = parse_dimensions(scanner);
    else if (name == "route") kernel.route = parse_route(scanner);
    else if (name == "reason") kernel.route_reason = scanner.name();
    else if (name == "compiler") kernel.compiler = scanner.name();
    else if (name == "architecture") kernel.architecture = scanner.number<uint32_t>();
    else if (name == "file") kernel.files.push_back(scanner.name());
    else if (name == "loc") open.location = parse_location(scanner, kernel);
    else if (name == "function") add_function(open, scanner);
    else if (name == "data") parse_data(scanner, kernel.kernel_bank);
    else if (name == "relocation_data") parse_data(scanner, kernel.relocation_bank);
    else if (name == "relocate") kernel.relocations.push_back(parse_relocation(scanner, last_in_bank));
    else return false;
    // clang-format on
    return true;
  }

  static Route parse_route(Scanner& scanner) {
    if (const auto route = from_name<Route>(scanner.word())) return *route;
    throw std::invalid_argument("the route should be isa, ptx, machine or spirv");
  }

  static SourceLine parse_location(Scanner& scanner, const Kernel& kernel) {
    const SourceLine location{scanner.number<uint32_t>(), scanner.number<uint32_t>()};
    if (location.file >= kernel.files.size()) throw std::invalid_argument("no .file has that number");
    return location;
  }

  void add_function(OpenKernel& open, Scanner& scanner) const {
    const auto pointer = scanner.number<uint64_t>();
    scanner.expect(",");
    open.kernel.functions[pointer] = label_named(open, scanner.name());
  }

  uint32_t label_named(OpenKernel& open, const std::string& name) const {
    const auto [entry, added] = open.label_places.try_emplace(name, open.labels.size());
    if (added) open.labels.push_back({name, line_});
    return entry->second;
  }

  void define_label(OpenKernel& open, const std::string& name) const {
    Label& label = open.labels[label_named(open, name)];
    if (label.target || text::register_named(name)) {
      throw std::invalid_argument(fmt::format("the name `{}` is already taken", name));
    }
    label.target = open.kernel.code.size();
  }

  void add_instruction(OpenKernel& open, Scanner& scanner) {
    Kernel& kernel = open.kernel;
    const auto resolver = [&](const std::string& name, bool address) {
      return address ? address_of(kernel, name) : resolve(open, name);
    };
    kernel.code.push_back(
        text::parse_instruction(scanner, resolver, text::default_address(kernel, kernel.code.size())));
    kernel.code.back().source = kernel.files.empty() ? SourceLine{0, line_} : open.location;
    open.last_line = line_;
  }

  Operand resolve(OpenKernel& open, const std::string& name) const {
    const auto& parameters = open.kernel.signature.parameters;
    if (const auto found = std::ranges::find(parameters, name, &Parameter::name); found != parameters.end()) {
      if (std::ranges::count(parameters, name, &Parameter::name) > 1) {
        throw std::invalid_argument(fmt::format("several parameters are named `{}`", name));
      }
      return Operand::constant(abi::launch_bank, abi::arguments + found->offset, found->size == 8 ? 2 : 1);
    }
    if (const Variable* variable = find_variable(name)) {
      if (variable->space == Variable::Space::constant)
        return Operand::constant(abi::module_bank, variable->bank_offset);
      throw std::invalid_argument(fmt::format("`{0}` is in global memory: its address is &{0}", name));
    }
    if (const auto shape = launch_shape(name)) return *shape;
    return Operand::label(label_named(open, name));
  }

  // The loader puts it in the relocation bank.
  Operand address_of(Kernel& kernel, const std::string& name) const {
    if (find_variable(name) == nullptr)
      throw std::invalid_argument(fmt::format("no variable above is named `{}`", name));
    const auto earlier = std::ranges::find_if(kernel.relocations, [&](const Relocation& relocation) {
      return relocation.symbol == name && relocation.addend == 0 && relocation.generic;
    });
    if (earlier != kernel.relocations.end()) return Operand::constant(abi::relocation_bank, earlier->offset, 2);
    const uint64_t offset = (kernel.relocation_bank.size() + 7) / 8 * 8;
    kernel.relocation_bank.resize(offset + sizeof(uint64_t));
    kernel.relocations.push_back({.offset = offset, .symbol = name});
    return Operand::constant(abi::relocation_bank, offset, 2);
  }

  [[nodiscard]] const Variable* find_variable(const std::string& name) const {
    const auto found = variable_places_.find(name);
    return found == variable_places_.end() ? nullptr : &variables_[found->second];
  }

  void close_kernel(OpenKernel& open) {
    Kernel& kernel = open.kernel;
    std::vector<uint32_t> targets;
    for (const Label& label : open.labels) {
      if (!label.target) {
        throw error_at(label.first_use, fmt::format("`{}` is not a register, a parameter or a label{}", label.name,
                                                    text::case_hint(label.name)));
      }
      targets.push_back(*label.target);
    }
    if (kernel.code.empty() || (kernel.route == Route::isa && !ends_a_path(kernel.code.back()))) {
      throw error_at(open.last_line, "the kernel would run past its last instruction: end it with `exit`");
    }
    for (auto& [pointer, target] : kernel.functions) {
      const Label& label = open.labels[target];
      target = targets[target];
      if (target < kernel.code.size()) continue;
      throw error_at(label.first_use, fmt::format("the function `{}` has no instructions", label.name));
    }
    for (Instruction& instruction : kernel.code) {
      for (auto* operands : {&instruction.destinations, &instruction.sources}) {
        for (Operand& operand : *operands) {
          if (operand.kind == Operand::Kind::label) operand.index = targets[operand.index];
          if (operand.kind != Operand::Kind::reg || operand.index == Operand::hardwired) continue;
          kernel.registers = std::max(kernel.registers, operand.index + operand.width);
        }
      }
    }
    kernel.registers = open.registers.value_or(std::max(1U, kernel.registers));
    if (kernel.files.empty()) kernel.files.push_back(file_);
    kernels_.push_back(std::move(kernel));
  }

  void close_section() {
    if (kernel_) close_kernel(*kernel_);
    if (variable_) close_variable(*variable_);
    kernel_.reset();
    variable_.reset();
  }

  std::invalid_argument error_at(uint32_t line, const std::string& message) {
    line_ = line;
    return std::invalid_argument(message);
  }

  const std::string& file_;
  uint32_t line_ = 0;
  uint32_t bank_end_ = 0;
  std::optional<OpenKernel> kernel_;
  std::optional<OpenVariable> variable_;
  std::vector<Variable> variables_;
  std::map<std::string, size_t> variable_places_;
  std::vector<Kernel> kernels_;
  std::set<std::string> kernel_names_;
};

}  // namespace

std::unique_ptr<Program> parse_text(std::string_view text, const std::string& file) { return Parser(file).parse(text); }

}  // namespace warpsim::isa
