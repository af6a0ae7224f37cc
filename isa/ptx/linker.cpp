// Resolving names between modules, and working out what variables first hold.
#include "isa/ptx/linker.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "isa/abi.h"
#include "isa/passes/ir.h"

namespace warpsim::isa::ptx {
namespace {

constexpr uint64_t most_initialised_bytes = 1U << 30U;

bool is_stored(const Symbol& symbol) {
  const Declaration* declaration = symbol.declaration;
  return declaration != nullptr && symbol.defined() &&
         (declaration->space == Space::global || declaration->space == Space::constant);
}

bool takes_constant_pointers(const Module& module) {
  return std::ranges::any_of(module.routines, [](const Routine& routine) {
    return std::ranges::any_of(routine.parameters, &Declaration::points_to_constant);
  });
}

// Reads an initialiser into a variable. Braces may stop short at any level, and the rest is zero.
class Initialiser {
 public:
  // `room` is how far into the variable its values may reach.
  Initialiser(const Linker& linker, const Symbol& symbol, Variable& variable, uint64_t room)
      : linker_(linker),
        symbol_(symbol),
        declaration_(*symbol.declaration),
        variable_(variable),
        room_(room),
        lexer_(declaration_.initialiser, declaration_.place),
        strides_{bytes_of(declaration_.type)} {
    if (declaration_.vector > 1) strides_.insert(strides_.begin(), strides_.front() * declaration_.vector);
    for (auto extent = declaration_.extents.rbegin(); extent != declaration_.extents.rend(); ++extent) {
      strides_.insert(strides_.begin(), strides_.front() * *extent);
    }
  }

  void run() {
    variable_.relocations.clear();
    const uint64_t end = read(0, 0);
    if (variable_.size == 0) variable_.size = end;
  }

 private:
  uint64_t read(uint64_t offset, size_t level) {
    if (level + 1 == strides_.size() || !lexer_.accept("{")) {
      store(offset, parse_expression(lexer_));
      return offset + strides_.back();
    }
    uint64_t end = offset;
    do end = read(end, level + 1);
    while (lexer_.accept(","));
    lexer_.expect("}");
    const bool is_open_ended = level == 0 && strides_[0] == 0;
    if (end > offset + strides_[level] && !is_open_ended) {
      declaration_.place.fail(fmt::format("`{}` is given too many values", declaration_.name));
    }
    return std::max(end, offset + strides_[level]);
  }

  void store(uint64_t offset, const Expression& value) {
    uint64_t bits = value.is_number() ? value.bits_as(declaration_.type) : address_of(offset, value);
    if (value.byte_mask != 0) bits = (bits & value.byte_mask) >> std::countr_zero(value.byte_mask);
    if (offset + strides_.back() > room_) {
      declaration_.place.fail(fmt::format("with `{}`, initialisers span over 1 GiB", declaration_.name));
    }
    variable_.initial.resize(offset + strides_.back());
    std::memcpy(&variable_.initial[offset], &bits, std::min<uint64_t>(strides_.back(), sizeof bits));
  }

  uint64_t address_of(uint64_t offset, const Expression& value) {
    const Symbol* target = value.kind == Expression::Kind::name ? linker_.find(*symbol_.module, value.name) : nullptr;
    if (target != nullptr && target->routine != nullptr) return target->pointer();
    if (target == nullptr || !is_stored(*target)) {
      lexer_.place().fail(
          fmt::format("expected a number, or a variable or function that is defined, not `{}`", value.name));
    }
    const Variable& pointee = linker_.variables()[target->number];
    if (pointee.space == Variable::Space::constant && !value.generic) return pointee.bank_offset + value.bits;
    if (value.byte_mask == 0 && bits_of(declaration_.type) < 64) {
      lexer_.place().fail(fmt::format("the address of `{}` needs 64 bits", value.name));
    }
    if (value.byte_mask <= 0xff) {  // An unaligned pointer is written as eight masked bytes, the lowest first.
      variable_.relocations.push_back({offset, pointee.name, static_cast<int64_t>(value.bits)});
    }
    return 0;
  }

  const Linker& linker_;
  const Symbol& symbol_;
  const Declaration& declaration_;
  Variable& variable_;
  uint64_t room_;
  Lexer lexer_;
  std::vector<uint64_t> strides_;  // The size of the whole, then of what is in each level of braces.
};

}  // namespace

Linker::Linker(std::vector<Source> sources, const Options& options)
    : sources_(std::move(sources)), own_names_(sources_.size()) {
  for (const Source& source : sources_) modules_.push_back(parse_module(source));
  constants_in_global_ = options.constants_in_global || std::ranges::any_of(modules_, takes_constant_pointers);
  uint32_t routines = 0;
  for (Module& module : modules_) {
    for (Declaration& variable : module.variables) {
      if (constants_in_global_ && variable.space == Space::constant) variable.space = Space::global;
      declare({.module = &module, .declaration = &variable}, variable.name, variable.linkage);
    }
    for (const Routine& routine : module.routines) {
      declare({.module = &module, .routine = &routine, .number = routines++}, routine.name, routine.linkage);
    }
  }
  // Of several definitions of one name, only the one that it means counts.
  for (const Symbol& symbol : symbols_) {
    const Routine* routine = symbol.routine;
    if (routine != nullptr && routine->kernel && symbol.defined() && find(*symbol.module, routine->name) == &symbol) {
      kernels_.push_back(&symbol);
    }
  }
  lay_out_variables(options);
}

void Linker::declare(Symbol symbol, std::string_view name, Linkage linkage) {
  Names& names = linkage == Linkage::internal ? own_names_[symbol.module - modules_.data()] : shared_names_;
  Symbol*& known = names[name];
  if (known == nullptr) {
    known = &symbols_.emplace_back(symbol);
  } else if (symbol.defined() && known->defined() && known->module == symbol.module) {
    const Place place = symbol.routine != nullptr ? symbol.routine->place : symbol.declaration->place;
    place.fail(fmt::format("`{}` is defined twice", name));
  } else if (symbol.defined()) {
    const Linkage earlier = known->routine != nullptr ? known->routine->linkage : known->declaration->linkage;
    if (!known->defined() || (earlier == Linkage::weak && linkage == Linkage::visible)) *known = symbol;
  }
}

const Symbol* Linker::find(const Module& from, std::string_view name) const {
  if (const auto alias = from.aliases.find(name); alias != from.aliases.end()) name = alias->second;
  const Symbol* found = nullptr;
  for (const Names* names : {&own_names_[&from - modules_.data()], &shared_names_}) {
    const auto entry = names->find(name);
    if (entry != names->end() && (found == nullptr || !found->defined())) found = entry->second;
  }
  return found;
}

void Linker::lay_out_variables(const Options& options) {
  std::set<std::string_view> names;
  for (Symbol& symbol : symbols_) {
    if (!is_stored(symbol)) continue;
    const Declaration& declaration = *symbol.declaration;
    symbol.number = static_cast<uint32_t>(variables_.size());
    const bool unique = names.insert(declaration.name).second;
    variables_.push_back({
        .name = unique ? std::string(declaration.name) : fmt::format("{}${}", declaration.name, symbol.number),
        .space = declaration.space == Space::global ? Variable::Space::global : Variable::Space::constant,
        .managed = declaration.managed,
        .size = declaration.size(),
        .alignment = declaration.alignment,
    });
  }
  for (const Symbol& symbol : symbols_) {
    if (is_stored(symbol) && symbol.declaration->size() == 0) initialise(symbol);  // Its values give its size.
  }

  uint64_t bank_end = 0;
  for (const bool given : {true, false}) {
    for (const Symbol& symbol : symbols_) {
      if (!is_stored(symbol) || symbol.declaration->space != Space::constant) continue;
      Variable& variable = variables_[symbol.number];
      const auto offset = options.bank_offsets.find(variable.name);
      if (given != (offset != options.bank_offsets.end())) continue;
      variable.bank_offset = given ? offset->second : passes::align_up(bank_end, variable.alignment);
      bank_end = std::max(bank_end, variable.bank_offset + variable.size);
      if (bank_end > abi::bank_bytes) {
        symbol.declaration->place.fail(fmt::format("with `{}`, constant memory is over its 64 KiB", variable.name));
      }
    }
  }
  for (const Symbol& symbol : symbols_) {
    if (is_stored(symbol)) initialise(symbol);
  }
}

void Linker::initialise(const Symbol& symbol) {
  if (symbol.declaration->initialiser.empty()) return;
  Variable& variable = variables_[symbol.number];
  initialised_bytes_ -= variable.initial.size();
  Initialiser(*this, symbol, variable, most_initialised_bytes - initialised_bytes_).run();
  initialised_bytes_ += variable.initial.size();
}

std::vector<const Symbol*> Linker::pointer_targets() const {
  std::map<uint32_t, const Symbol*> targets;
  for (const Symbol& symbol : symbols_) {
    const bool in_code = symbol.routine != nullptr;
    Lexer lexer(in_code ? symbol.routine->body : symbol.declaration->initialiser,
                in_code ? symbol.routine->body_place : symbol.declaration->place);
    for (bool in_call = false; !lexer.at(Token::Kind::end);) {
      const Token token = lexer.next();
      in_call = token.text == "call" || token.text.starts_with("call.") || (in_call && token.text != ";");
      const Symbol* named = token.kind == Token::Kind::word && !in_call ? find(*symbol.module, token.text) : nullptr;
      if (named != nullptr && named->routine != nullptr && !named->routine->kernel && named->defined()) {
        targets[named->number] = named;
      }
    }
  }
  std::vector<const Symbol*> in_order;
  for (const auto& [number, symbol] : targets) in_order.push_back(symbol);
  return in_order;
}

}  // namespace warpsim::isa::ptx
