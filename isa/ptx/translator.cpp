// Walking a routine's statements, and its blocks, scopes and suffixes.
#include "isa/ptx/translator.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "isa/names.h"
#include "isa/ptx/instructions/rules.h"

namespace warpsim::isa::ptx {
namespace {

constexpr size_t most_parameter_words = 2048;

}  // namespace

Translator::Translator(Lowering& lowering, const Symbol& symbol, passes::Function& function)
    : FlowBuilder(function),
      lowering_(lowering),
      symbol_(symbol),
      body_(parse_body(*symbol.routine, *symbol.module)),
      carry_(function.fresh(Operand::Kind::pred)) {}

void Translator::run() {
  const auto first = std::ranges::find(body_.statements, Statement::Kind::instruction, &Statement::kind);
  const Statement heading{.name = routine().name,
                          .place = routine().place,
                          .location = first != body_.statements.end() ? first->location : Location{}};
  statement_ = &heading;
  source = lowering_.source_line(*symbol_.module, heading);
  open();
  for (size_t index = 0; index < body_.statements.size(); ++index) {
    const Statement& statement = body_.statements[index];
    if (statement.kind == Statement::Kind::instruction) translate(statement);
    if (statement.kind == Statement::Kind::label) continue_in(block_of_label(index));
    if (statement.kind == Statement::Kind::no_unroll) current_block().no_unroll = true;
  }
  statement_ = &heading;
  close();
}

// The entry block holds only what arrives from the caller, so that more can be added to it later.
void Translator::open() {
  function().add_block();
  return_block_ = function().add_block();
  if (!routine().kernel) {
    return_address_ = function().fresh_words(2);
    Node& arrival = emit({.opcode = Opcode::nop, .destinations = {return_address_}});
    for (const Value word : words_of_all(routine().parameters)) arrival.destinations.emplace_back(word);
  }
  const auto uses_stack = [](const Statement& s) { return s.name == "alloca" || s.name.starts_with("stack"); };
  if (std::ranges::any_of(body_.statements, uses_stack)) {
    stack_top_ = function().fresh();
    copy(stack_top_, passes::stack_pointer);
  }
  continue_in(function().add_block());
}

void Translator::close() {
  leave();
  continue_in(return_block_);
  if (routine().kernel) return end_block({.opcode = Opcode::exit});
  Node departure{.opcode = Opcode::ret, .sources = {return_address_}};
  for (const Value word : words_of_all(routine().results)) departure.sources.emplace_back(word);
  end_block(std::move(departure));
}

void Translator::leave() {
  if (routine().kernel) return end_block({.opcode = Opcode::exit});
  jump(return_block_);
}

// A guarded instruction becomes a branch around it. The passes turn short branches back into guards.
void Translator::translate(const Statement& statement) {
  statement_ = &statement;
  source = lowering_.source_line(*symbol_.module, statement);
  suffixes_ = statement.suffixes;
  const Rule* rule = find_rule(statement.name, suffixes_);
  if (rule == nullptr) fail("there is no such instruction in PTX for sm_90");
  if (rule->translate == nullptr) fail(fmt::format("it is not supported: {}", rule->refusal));

  types_ = {};
  size_t count = 0;
  std::erase_if(suffixes_, [&](std::string_view suffix) {
    const auto type = count < types_.size() ? from_name<Type>(suffix) : std::nullopt;
    if (type) types_[count++] = *type;
    return type.has_value();
  });

  if (statement.guard && statement.name != "bra") {
    const BlockId after = function().add_block();
    jump_if(read(*statement.guard, Type::pred).inverted(), after);
    rule->translate(*this);
    continue_in(after);
  } else {
    rule->translate(*this);
  }
  if (!suffixes_.empty()) fail(fmt::format("it takes no .{}", suffixes_.front()));
}

void Translator::branch(BlockId target) {
  if (!statement_->guard) return jump(target);
  jump_if(read(*statement_->guard, Type::pred), target);
}

BlockId Translator::block_of_label(size_t statement) {
  const auto [entry, added] = labels_.try_emplace(statement);
  if (added) entry->second = function().add_block();
  return entry->second;
}

BlockId Translator::block_at(std::string_view label) {
  const size_t* statement = look_up(&Scope::labels, label);
  if (statement == nullptr) fail(fmt::format("there is no label `{}`", label));
  return block_of_label(*statement);
}

template <class Table>
const typename Table::mapped_type* Translator::look_up(Table Scope::* table, std::string_view name) const {
  for (uint32_t scope = statement_->scope;; scope = body_.scopes[scope].parent) {
    const Table& names = body_.scopes[scope].*table;
    if (const auto found = names.find(name); found != names.end()) return &found->second;
    if (scope == 0) return nullptr;
  }
}

const Routine* Translator::find_prototype(std::string_view name) const { return look_up(&Scope::prototypes, name); }

const std::vector<std::string_view>* Translator::find_targets(std::string_view name) const {
  return look_up(&Scope::targets, name);
}

const Symbol* Translator::find_symbol(std::string_view name) const {
  return lowering_.linker().find(*symbol_.module, name);
}

std::optional<Binding> Translator::find(std::string_view name) {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  uint32_t member = 0;
  const bool numbered = std::from_chars(name.begin() + digits, name.end(), member).ec == std::errc{};
  for (uint32_t number = statement_->scope;; number = body_.scopes[number].parent) {
    const Scope& scope = body_.scopes[number];
    if (const auto own = scope.variables.find(name); own != scope.variables.end()) return bind_local(own->second, 0);
    const auto family = numbered ? scope.families.find(name.substr(0, digits)) : scope.families.end();
    if (family != scope.families.end() && member < family->second.family) return bind_local(family->second, member);
    if (number == 0) break;
  }
  const Symbol* symbol = find_symbol(name);
  if (symbol == nullptr) return std::nullopt;
  return Binding{symbol->declaration, symbol};
}

Binding Translator::bind(const Expression& name) {
  if (name.kind != Expression::Kind::name) fail("an operand should be a name");
  const std::optional<Binding> binding = find(name.name.substr(0, name.name.find('.')));
  if (!binding) fail(fmt::format("`{}` is not declared", name.name));
  return *binding;
}

Binding Translator::bind_local(const Declaration& declaration, uint32_t member) {
  const bool in_registers =
      declaration.space == Space::reg || (declaration.space == Space::param && !in_bank(declaration));
  if (!in_registers) return {&declaration};
  std::vector<Value>& words = registers_[&declaration][member];
  if (words.empty()) {
    const size_t count = declaration.space == Space::reg ? size_t{words_of(declaration.type)} * declaration.vector
                                                         : words_in(declaration);
    if (count > most_parameter_words)
      fail(fmt::format("`{}` is too large: a function's parameter may take {} bytes", declaration.name,
                       4 * most_parameter_words));
    const auto kind = declaration.type == Type::pred ? Operand::Kind::pred : Operand::Kind::reg;
    std::generate_n(std::back_inserter(words), count, [&] { return function().fresh(kind); });
  }
  return {&declaration, nullptr, words};
}

bool Translator::in_bank(const Declaration& parameter) const {
  const auto own = body_.scopes[0].variables.find(parameter.name);
  return routine().kernel && own != body_.scopes[0].variables.end() && &own->second == &parameter;
}

std::vector<Value> Translator::words_of_all(const std::vector<Declaration>& declarations) {
  std::vector<Value> words;
  for (const Declaration& declaration : declarations) {
    if (declaration.type == Type::pred) fail("a predicate cannot be a parameter");
    if (starts_at_even_register(declaration) && words.size() % 2 != 0) words.push_back(function().fresh());
    std::ranges::copy(bind_local(body_.scopes[0].variables.at(declaration.name), 0).words, std::back_inserter(words));
  }
  return words;
}

void Translator::fail(std::string_view problem) const {
  std::string mnemonic(statement_->name);
  for (const std::string_view suffix : statement_->suffixes) mnemonic.append(".").append(suffix);
  statement_->place.fail(fmt::format("`{}`: {}", mnemonic, problem));
}

bool Translator::has(std::string_view suffix) const { return std::ranges::count(suffixes_, suffix) != 0; }

bool Translator::take(std::string_view suffix) { return take_one_of({suffix}).has_value(); }

std::optional<size_t> Translator::take_one_of(std::initializer_list<std::string_view> choices) {
  const auto found = std::ranges::find_first_of(suffixes_, choices);
  if (found == suffixes_.end()) return std::nullopt;
  const size_t choice = std::ranges::find(choices, *found) - choices.begin();
  suffixes_.erase(found);
  return choice;
}

void Translator::take_prefixed(std::string_view prefix) {
  std::erase_if(suffixes_, [&](std::string_view suffix) { return suffix.starts_with(prefix); });
}

Modifiers Translator::take_modifiers() {
  Modifiers modifiers;
  for (const std::string_view suffix : std::exchange(suffixes_, {})) {
    const auto modifier = from_name<Modifier>(suffix);
    if (!modifier) fail(fmt::format("it takes no .{}", suffix));
    modifiers.add(*modifier);
  }
  return modifiers;
}

Type Translator::type(size_t index) const {
  if (types_[index] == Type::none) fail("it needs a type");
  return types_[index];
}

void Translator::expect_operands(size_t fewest, size_t most) const {
  most = std::max(fewest, most);
  if (operand_count() >= fewest && operand_count() <= most) return;
  const std::string wanted = most > fewest ? fmt::format("{} to {}", fewest, most) : std::to_string(fewest);
  fail(fmt::format("it takes {} operands, not {}", wanted, operand_count()));
}

const Expression& Translator::operand(size_t index) const {
  if (index >= operand_count()) fail("it has too few operands");
  return statement_->operands[index];
}

Node& Translator::emit_as(Opcode opcode, std::vector<Arg> destinations, std::vector<Arg> sources, Modifiers also) {
  return emit({opcode, also | take_modifiers(), types_, std::move(destinations), std::move(sources)});
}

}  // namespace warpsim::isa::ptx
