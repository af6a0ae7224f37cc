// Parses one instruction of the text form.
#include "isa/text/instruction_parser.h"

#include <fmt/core.h>

#include "isa/abi.h"
#include "isa/definition.h"
#include "isa/names.h"
#include "isa/text/syntax.h"
#include "isa/types.h"

namespace warpsim::isa::text {
namespace {

class InstructionParser {
 public:
  InstructionParser(Scanner& scanner, const Resolver& resolve) : scanner_(scanner), resolve_(resolve) {}

  Instruction parse(uint32_t code_address) {
    instruction_.cost.address = code_address;
    if (scanner_.accept("@")) instruction_.guard = operand(Type::b32);
    mnemonic();
    if (!scanner_.at_end() && !scanner_.at("{") && !scanner_.at(";")) operands();
    if (scanner_.accept("{")) {
      while (!scanner_.accept("}")) cost_field();
    }
    scanner_.accept(";");
    return std::move(instruction_);
  }

 private:
  template <class Enum>
  Enum enumerator(std::string_view what) {
    const std::string_view word = scanner_.word();
    if (const auto value = from_name<Enum>(word)) return *value;
    throw std::invalid_argument(fmt::format("`{}` is not {}{}; docs/isa.md lists them", word, what, case_hint(word)));
  }

  void mnemonic() {
    instruction_.opcode = enumerator<Opcode>("an operation");
    for (size_t types = 0; scanner_.accept(".");) {
      if (const auto type = from_name<Type>(Scanner(scanner_).word()); type && types < instruction_.types.size()) {
        scanner_.word();
        instruction_.types[types++] = *type;
      } else {
        instruction_.modifiers.add(enumerator<Modifier>("a modifier or a type"));
      }
    }
  }

  // Those before `<-` are destinations. Without it, as many are as the operation needs.
  void operands() {
    const bool has_arrow = scanner_.is_ahead("<-");
    const size_t required = destinations_of(instruction_.opcode).required;
    bool more = true;
    while (more && (has_arrow || instruction_.destinations.size() < required)) {
      instruction_.destinations.push_back(operand(Type::b32));
      more = scanner_.accept(",");
    }
    if (has_arrow) scanner_.expect("<-");
    for (more = more || has_arrow; more; more = scanner_.accept(",")) {
      if (scanner_.accept("[")) {
        address();
      } else {
        instruction_.sources.push_back(operand(source_type(instruction_, instruction_.sources.size())));
      }
    }
  }

  // [base + register + offset], in which each part may be left out.
  void address() {
    std::vector<Operand> parts;
    Operand offset = Operand::immediate(0);
    for (bool subtract = false;; subtract = scanner_.accept("-")) {
      if (subtract || scanner_.at_number()) {
        const uint64_t number = scanner_.literal(Type::u64);
        offset.value += subtract ? -number : number;
      } else if (Operand part = operand(Type::u32);
                 part.kind == Operand::Kind::constant && instruction_.has(Modifier::const_)) {
        if (offset.kind == part.kind) throw std::invalid_argument("an address names one place in a bank");
        offset = Operand::constant(part.index, part.value + offset.value, part.width);
      } else {
        parts.push_back(part);
      }
      if (!scanner_.at("-") && !scanner_.accept("+")) break;
    }
    scanner_.expect("]");
    if (parts.size() > 2) throw std::invalid_argument("an address adds at most two registers");
    parts.resize(2, Operand::zero());
    instruction_.sources.insert(instruction_.sources.end(), {parts[0], parts[1], offset});
  }

  Operand operand(Type type) {
    const bool invert = scanner_.accept("!") || scanner_.accept("~");
    const bool negate = !scanner_.at_number() && scanner_.accept("-");
    const bool absolute = scanner_.accept("|");
    Operand result = primary(type);
    if (absolute) scanner_.expect("|");
    result.invert = invert;
    result.negate = negate;
    result.absolute = absolute;
    while (scanner_.accept(".")) {
      if (scanner_.accept("reuse")) {
        result.reuse = true;
      } else if (scanner_.accept("h0")) {
        result.half = Operand::Half::low;
      } else if (scanner_.accept("h1")) {
        result.half = Operand::Half::high;
      } else {
        throw scanner_.expected("h0, h1 or reuse");
      }
    }
    return result;
  }

  Operand primary(Type type) {
    if (scanner_.accept("(")) {
      const Operand inner = number(type);
      scanner_.expect(")");
      return inner;
    }
    if (scanner_.at_number()) return number(type);
    if (scanner_.accept("c[")) return constant(type);
    if (scanner_.accept("&")) return resolve_(scanner_.name(), true);
    if (instruction_.opcode == Opcode::s2r && !instruction_.destinations.empty()) {
      return Operand::special(enumerator<Special>("a special register"));
    }
    const std::string name = scanner_.name();
    std::optional<Operand> found = register_named(name);
    if (!found) return named(name, type);
    if (found->is_register()) found->width = found->index == Operand::hardwired ? width(type) : range(found->index);
    return *found;
  }

  // A parameter has a width of its own. A variable is only a place in its bank.
  Operand named(const std::string& name, Type type) {
    Operand result = resolve_(name, false);
    if (result.kind == Operand::Kind::constant && result.index == abi::module_bank) result.width = width(type);
    return result;
  }

  Operand number(Type type) {
    const uint64_t bits = scanner_.literal(type);
    const Operand result = Operand::immediate(bits, width(type));
    if (result.width == 1 && bits != static_cast<uint32_t>(bits) && ~bits > INT32_MAX) {
      throw std::invalid_argument(fmt::format("{} does not fit in 32 bits", static_cast<int64_t>(bits)));
    }
    return result;
  }

  Operand constant(Type type) {
    const auto bank = scanner_.number<uint32_t>();
    scanner_.expect("][");
    const auto offset = scanner_.number<uint64_t>();
    scanner_.expect("]");
    return Operand::constant(bank, offset, width(type));
  }

  // An optional :64, in bits.
  uint8_t width(Type type) {
    if (!scanner_.accept(":")) return words_of(type);
    const auto bits = scanner_.number<uint16_t>();
    if (bits == 0 || bits % 32 != 0 || bits > 32 * max_operand_words) {
      throw std::invalid_argument(fmt::format("an operand cannot have {} bits", bits));
    }
    return bits / 32;
  }

  // The optional :3 of r2:3.
  uint8_t range(uint32_t first) {
    if (!scanner_.accept(":")) return 1;
    const std::string_view digits = scanner_.word();
    const auto last = Scanner(digits).number<uint32_t>();
    if (last < first || last - first >= max_operand_words) {
      throw std::invalid_argument(
          fmt::format("{}:{} is not a range of 1 to {} registers", first, last, max_operand_words));
    }
    return last - first + 1;
  }

  void cost_field() {
    const std::string_view field = scanner_.word();
    Cost& cost = instruction_.cost;
    if (field != "yield") scanner_.expect("=");
    if (field == "pipe") {
      cost.pipe = enumerator<Pipe>("a pipe");
    } else if (field == "issues") {
      cost.issues = scanner_.number<uint16_t>();
    } else if (field == "depth") {
      cost.depth = scanner_.number<uint16_t>();
    } else if (field == "xu") {
      cost.xu_issues = scanner_.number<uint16_t>();
    } else if (field == "at") {
      cost.address = scanner_.number<uint32_t>();
    } else {
      control_field(field, cost.control ? *cost.control : cost.control.emplace());
    }
  }

  void control_field(std::string_view field, Control& control) {
    if (field == "yield") {
      control.yield = true;
    } else if (field == "stall") {
      control.stall = scanner_.number<uint8_t>();
    } else if (field == "write") {
      control.write_counter = counter();
    } else if (field == "read") {
      control.read_counter = counter();
    } else if (field == "wait") {
      control.wait_mask = 1U << counter();
      while (scanner_.accept(",")) control.wait_mask |= 1U << counter();
    } else {
      throw std::invalid_argument(fmt::format("`{}` is not a cost field; docs/isa.md lists them", field));
    }
  }

  uint8_t counter() {
    const auto index = scanner_.number<uint8_t>();
    if (index >= Control::no_counter) throw std::invalid_argument(fmt::format("there is no counter {}", index));
    return index;
  }

  Scanner& scanner_;
  const Resolver& resolve_;
  Instruction instruction_;
};

}  // namespace

Instruction parse_instruction(Scanner& scanner, const Resolver& resolve, uint32_t code_address) {
  return InstructionParser(scanner, resolve).parse(code_address);
}

}  // namespace warpsim::isa::text
