// The registry of definitions.
#include "isa/definition.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "isa/names.h"

namespace warpsim::isa {
namespace {

using Role = OperandList::Role;

struct StoredForm {
  Types types;
  Selector select;
  Modifiers needs;
  Modifiers takes;
};

struct Entry {
  const Family* family = nullptr;
  const Definition* definition = nullptr;
  OperandList destinations;
  OperandList sources;
  std::vector<StoredForm> forms;
};

auto& registry() {
  static std::array<Entry, static_cast<size_t>(Opcode::nop) + 1> entries;
  return entries;
}

const Entry& entry_of(Opcode opcode) {
  const Entry& entry = registry().at(static_cast<size_t>(opcode));
  if (entry.family == nullptr) throw std::invalid_argument(fmt::format("{} is not supported", name_of(opcode)));
  return entry;
}

Role role_of(std::string_view name) {
  if (name.find(" or ") != std::string_view::npos) return Role::any;
  if (name == "p" || name == "q" || name == "x" || name == "y") return Role::predicate;
  if (name == "table") return Role::immediate;
  if (name == "ADDR") return Role::address;
  if (name == "label") return Role::label;
  if (name == "barrier") return Role::barrier;
  return name.starts_with("special") ? Role::special : Role::value;
}

OperandList parse_list(std::string_view text) {
  OperandList list;
  const size_t bracket = text.find('[');
  constexpr std::string_view separators = " ,[]";
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators.substr(1), start);
    const std::string_view name = text.substr(start, end - start);
    list.roles.push_back(role_of(name.substr(0, name.find_last_not_of(' ') + 1)));
    if (list.roles.back() == Role::address) list.roles.insert(list.roles.end(), 2, Role::value);
    if (start < bracket) list.required = list.roles.size();
    start = text.find_first_not_of(separators, end);
  }
  return list;
}

bool fits(const Operand& operand, unsigned words) {
  if (operand.kind == Operand::Kind::immediate) return words <= 2 || operand.value == 0;
  return operand.width == words || (operand.is_register() && operand.index == Operand::hardwired);
}

void expect_widths(const std::vector<Operand>& operands, std::initializer_list<unsigned> widths, const char* side) {
  for (size_t i = 0; i < std::min(operands.size(), widths.size()); ++i) {
    const unsigned words = std::data(widths)[i];
    if (words == 0 || fits(operands[i], words)) continue;
    throw std::invalid_argument(
        fmt::format("{} {} has {} bits, but should have {}", side, i + 1, 32 * operands[i].width, 32 * words));
  }
}

Handler select_form(const Instruction& instruction, Op& op) {
  for (const StoredForm& form : entry_of(instruction.opcode).forms) {
    const Modifiers& given = instruction.modifiers;
    if (!form.types.has(instruction.type()) || !form.needs.within(given) || !given.within(form.takes)) continue;
    Op attempt = op;
    if (const Handler handler = form.select(instruction, attempt)) {
      op = attempt;
      return handler;
    }
  }
  return nullptr;
}

}  // namespace

Definition define(Opcode opcode, std::string_view operands, std::string_view summary, Pipe (*pipe)(const Instruction&),
                  std::initializer_list<Form> forms) {
  Definition definition{opcode, operands, summary, {}, pipe, select_form};
  std::vector<StoredForm>& stored = registry().at(static_cast<size_t>(opcode)).forms;
  for (const Form& form : forms) {
    stored.push_back({form.types, form.select, form.needs, Modifiers(form.needs) | form.allows});
    definition.modifiers = definition.modifiers | stored.back().takes;
  }
  return definition;
}

Types types_of(Opcode opcode) {
  Types types{};
  for (const StoredForm& form : entry_of(opcode).forms) types = types | form.types;
  return types;
}

Family::Family(std::string_view heading, std::initializer_list<Definition> members, Sources reads)
    : title(heading), definitions(members), sources(reads) {
  for (const Definition& definition : definitions) {
    const size_t arrow = definition.operands.find("<-");
    const std::string_view after = arrow == std::string_view::npos ? "" : definition.operands.substr(arrow + 2);
    Entry& entry = registry().at(static_cast<size_t>(definition.opcode));
    entry.family = this;
    entry.definition = &definition;
    entry.destinations = parse_list(definition.operands.substr(0, arrow));
    entry.sources = parse_list(after);
  }
}

const Family& family_of(Opcode opcode) { return *entry_of(opcode).family; }
const Definition& definition_of(Opcode opcode) { return *entry_of(opcode).definition; }
const OperandList& destinations_of(Opcode opcode) { return entry_of(opcode).destinations; }
const OperandList& sources_of(Opcode opcode) { return entry_of(opcode).sources; }

std::vector<const Family*> families() {
  std::vector<const Family*> found;
  for (const Entry& entry : registry()) {
    if (entry.family != nullptr && std::ranges::count(found, entry.family) == 0) found.push_back(entry.family);
  }
  return found;
}

void expect_widths(const Instruction& instruction, std::initializer_list<unsigned> destinations,
                   std::initializer_list<unsigned> sources) {
  expect_widths(instruction.destinations, destinations, "destination");
  expect_widths(instruction.sources, sources, "source");
}

Pipe pipe_of(const Instruction& instruction) {
  if (instruction.cost.pipe) return *instruction.cost.pipe;
  const Pipe usual = definition_of(instruction.opcode).pipe(instruction);
  const bool has_scalar_twin = usual == Pipe::alu || usual == Pipe::imad || usual == Pipe::xu;
  return has_scalar_twin && std::ranges::any_of(instruction.destinations, &Operand::is_uniform) ? Pipe::uniform : usual;
}

}  // namespace warpsim::isa
