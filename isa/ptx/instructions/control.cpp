// Branches and calls.
#include <fmt/core.h>

#include <algorithm>

#include "isa/abi.h"
#include "isa/driver_functions.h"
#include "isa/ptx/instructions/rules.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

void branch(Translator& t) {
  t.expect_operands(1);
  t.take("uni");
  t.branch(t.block_at(t.operand(0).name));
}

void branch_by_table(Translator& t) {
  t.expect_operands(2);
  t.take("uni");
  const std::vector<std::string_view>* labels = t.find_targets(t.operand(1).name);
  if (labels == nullptr) t.fail("its second operand should be a .branchtargets list");
  std::vector<BlockId> targets;
  for (const std::string_view label : *labels) targets.push_back(t.block_at(label));
  const uint32_t table = t.lowering().add_jump_table(targets.size());
  const Arg entry = t.shift_left(t.read(0, Type::u32), 2);
  const Arg address =
      t.compute(Opcode::ld, Type::b32, {entry, zero, t.constant(abi::kernel_bank, table)}, {Modifier::const_});
  t.end_block({.opcode = Opcode::brx, .sources = {address, t.number(table)}}, std::move(targets));
}

void leave(Translator& t) {
  t.take("uni");
  t.leave();
}

void end_thread(Translator& t) { t.end_block({.opcode = Opcode::exit}); }

void trap(Translator& t) {
  t.emit({.opcode = Opcode::trap});
  end_thread(t);
}

void sleep(Translator& t) { t.emit({.opcode = Opcode::nanosleep, .sources = {t.read(0, Type::u32)}}); }

std::vector<Expression> members_of_list(const Expression& list) {
  return list.kind == Expression::Kind::list ? list.parts : std::vector{list};
}

// The words of the arguments, or of the places for the results.
std::vector<Arg> words_passed(Translator& t, const std::vector<Expression>& actual,
                              const std::vector<Declaration>& formal) {
  if (actual.size() != formal.size()) {
    t.fail(fmt::format("it passes {} values where the function has {}", actual.size(), formal.size()));
  }
  std::vector<Arg> words;
  for (size_t index = 0; index < actual.size(); ++index) {
    const Expression& value = actual[index];
    const Arg literal = value.is_number() ? t.read(value, formal[index].type) : zero;
    const std::span<const Value> given = value.is_number() ? literal.words() : t.bind(value).words;
    if (given.size() != words_in(formal[index]) || (!given.empty() && t.function()[given[0]].predicate())) {
      t.fail(fmt::format("value {} is not the size that the function expects", index + 1));
    }
    if (starts_at_even_register(formal[index]) && words.size() % 2 != 0) words.emplace_back(t.function().fresh());
    words.insert(words.end(), given.begin(), given.end());
  }
  return words;
}

// A prototype, or a list or table of functions, any of which will do as one.
const Routine& prototype_named(Translator& t, std::string_view name) {
  if (const Routine* prototype = t.find_prototype(name)) return *prototype;
  const Symbol* symbol = t.find_symbol(name);
  if (const std::vector<std::string_view>* targets = t.find_targets(name)) {
    symbol = t.find_symbol(targets->front());
  } else if (symbol != nullptr && symbol->declaration != nullptr) {
    Lexer table(symbol->declaration->initialiser, symbol->declaration->place);
    table.accept("{");
    symbol = t.find_symbol(table.peek().text);
  }
  if (symbol == nullptr || symbol->routine == nullptr) t.fail(fmt::format("`{}` is not a prototype", name));
  return *symbol->routine;
}

void call(Translator& t) {
  t.take("uni");
  const bool has_results = t.operand(0).kind == Expression::Kind::list;
  const size_t target = has_results ? 1 : 0;
  const Symbol* callee = t.bind(t.operand(target)).symbol;
  const bool direct = callee != nullptr && callee->routine != nullptr;
  if (direct && (callee->routine->kernel || is_device_runtime(callee->routine->name))) {
    t.fail(fmt::format("`{}` is not supported: {}", callee->routine->name, refusal::dynamic_parallelism));
  }
  const Routine& prototype = direct ? *callee->routine : prototype_named(t, t.operand(t.operand_count() - 1).name);
  const bool has_arguments = t.operand_count() > target + (direct ? 1 : 2);
  const std::vector<Expression> none;

  Node node{.opcode = Opcode::call};
  std::vector<uint32_t>& callees = t.function().callees;
  if (!direct) {
    node.sources = {t.read(target, Type::u64), t.stack_top()};
    std::ranges::copy(t.lowering().indirect_targets(prototype), std::back_inserter(callees));
  } else if (callee->defined()) {
    callees.push_back(t.lowering().function_number(*callee));
    node.sources = {t.function().fixed(Operand::Kind::label, callees.back()), t.stack_top()};
  } else if (const std::optional<Modifier> service = service_named(prototype.name)) {
    node = {.opcode = Opcode::syscall, .modifiers = {*service}};
  } else {
    t.fail(fmt::format("`{}` is declared but never defined; with -rdc, link the file that has it", prototype.name));
  }
  std::ranges::copy(
      words_passed(t, has_arguments ? members_of_list(t.operand(target + 1)) : none, prototype.parameters),
      std::back_inserter(node.sources));
  node.destinations = words_passed(t, has_results ? t.operand(0).parts : none, prototype.results);
  if (t.emit(std::move(node)).has(Modifier::assert_)) end_thread(t);
}

const Rules rules("Control", {
                                 {"bra", branch},
                                 {"brx.idx", branch_by_table},
                                 {"call", call},
                                 {"ret", leave},
                                 {"exit", end_thread},
                                 {"trap", trap},
                                 {"brkpt", trap},
                                 {"nanosleep", sleep},
                             });

}  // namespace
}  // namespace warpsim::isa::ptx
