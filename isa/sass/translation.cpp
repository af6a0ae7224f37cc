// A translation's modifiers, scheduling fields and helpers. Its operands are in operands.cpp.
#include "isa/sass/translation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/names.h"
#include "isa/types.h"

namespace warpsim::isa::sass {
namespace {

constexpr uint32_t hardware_predicates = 7;

// Whatever the case of the letters.
bool spells(std::string_view theirs, std::string_view ours) {
  constexpr char lower_case = 'a' - 'A';
  return std::ranges::equal(theirs, ours, [](char a, char b) { return (a | lower_case) == (b | lower_case); });
}

}  // namespace

void require(bool known, std::string_view what) {
  if (!known) throw std::invalid_argument(fmt::format("{} is not supported", what));
}

Translation::Translation(const Statement& statement, const PlacedFunction& function, Layout& layout,
                         uint32_t first_scratch)
    : statement_(statement), function_(function), layout_(layout), first_scratch_(first_scratch) {
  std::string_view rest = statement.text;
  if (take_prefix(rest, "@")) {
    operands_.emplace_back(take_until(rest, ' '));
    result.guard = predicate();
  }
  std::string_view name = take_until(rest, ' ');
  mnemonic_ = take_until(name, '.');
  while (!name.empty()) modifiers_.push_back(take_until(name, '.'));
  // Commas separate operands, but for the targets of RET, CALL and BRX, which follow a register and a space.
  while (!(rest = trim(rest)).empty()) {
    std::string_view operand = trim(take_until(rest, ','));
    if ((operand.starts_with('R') || operand.starts_with("UR")) && operand.find(' ') != std::string_view::npos) {
      operands_.emplace_back(take_until(operand, ' '));
    }
    std::erase(operands_.emplace_back(operand), ' ');
  }

  result.cost.address = function.address + statement.offset;
  // The yield bit is set when the warp does not yield.
  result.cost.control = Control{.stall = static_cast<uint8_t>(encoded(105, 4)),
                                .yield = encoded(109, 1) == 0,
                                .write_counter = static_cast<uint8_t>(encoded(110, 3)),
                                .read_counter = static_cast<uint8_t>(encoded(113, 3)),
                                .wait_mask = static_cast<uint8_t>(encoded(116, 6))};
}

// The field may not straddle the encoding's two halves.
uint64_t Translation::encoded(unsigned first_bit, unsigned bits) const {
  const std::string_view code = function_.function->encoding;
  if (size_t{statement_.offset} + abi::instruction_bytes > code.size()) {
    throw std::invalid_argument("it lies past the end of its function");
  }
  uint64_t half = 0;
  std::memcpy(&half, code.data() + statement_.offset + first_bit / 64 * sizeof(half), sizeof(half));
  return half >> (first_bit % 64) & ((uint64_t{1} << bits) - 1);
}

bool Translation::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

void Translation::ignore(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

bool Translation::pass(std::initializer_list<Modifier> modifiers) {
  const size_t present = modifiers_.size();
  for (const Modifier modifier : modifiers) {
    const auto is_it = [&](std::string_view theirs) { return spells(theirs, name_of(modifier)); };
    if (std::erase_if(modifiers_, is_it) != 0) result.modifiers.add(modifier);
  }
  return modifiers_.size() != present;
}

void Translation::choose(Spellings<Modifier> spellings, std::optional<Modifier> otherwise) {
  const std::optional<Modifier> present = take(spellings);
  if (const std::optional<Modifier> chosen = present ? present : otherwise) result.modifiers.add(*chosen);
}

std::optional<Type> Translation::take_type(std::initializer_list<Type> types) {
  for (const std::string_view modifier : modifiers_) {
    for (const Type type : types) {
      if (spells(modifier, name_of(type)) && take(modifier)) return type;
    }
  }
  return std::nullopt;
}

void Translation::read(std::initializer_list<Operand> sources) { result.sources.insert(result.sources.end(), sources); }

void Translation::become(Opcode opcode, Type type, std::vector<Operand> sources) {
  result.opcode = opcode;
  result.modifiers = {};
  result.types = {type};
  result.sources = std::move(sources);
}

Instruction Translation::instruction_for(Helper helper) const {
  return {.opcode = helper.opcode,
          .modifiers = helper.modifiers,
          .types = helper.types,
          .guard = result.guard,
          .destinations = std::move(helper.destinations),
          .sources = std::move(helper.sources),
          .cost = {.issues = 0, .address = result.cost.address},
          .source = result.source};
}

void Translation::before(Helper helper) { before_.push_back(instruction_for(std::move(helper))); }

void Translation::after(Helper helper) { after_.push_back(instruction_for(std::move(helper))); }

Operand Translation::compute(Opcode opcode, const Modifiers& modifiers, Type type, std::vector<Operand> sources) {
  const bool gives_predicate = type == Type::pred || opcode == Opcode::setp;
  const Operand destination = gives_predicate ? scratch_predicate() : scratch(words_of(type));
  before({opcode, modifiers, {type}, {destination}, std::move(sources)});
  return destination;
}

void Translation::narrow_guard(const Operand& condition) {
  const Operand guard = std::exchange(result.guard, Operand::always());
  result.guard = is_true(guard) ? condition : compute(Opcode::and_, {}, Type::pred, {guard, condition});
}

void Translation::wait_for(std::string_view counter) {
  const auto number = static_cast<uint64_t>(parse_integer(counter));
  require(number < Control::no_counter, "this counter");
  if (result.cost.control) result.cost.control->wait_mask |= 1U << number;
}

Operand Translation::scratch(unsigned words) {
  const uint32_t first = first_scratch_ + std::exchange(scratch_used_, scratch_used_ + words);
  return Operand::reg(first, static_cast<uint8_t>(words));
}

Operand Translation::scratch_predicate() { return Operand::pred(hardware_predicates + scratch_predicates_used_++); }

void Translation::finish(std::vector<Instruction>& code) {
  if (!modifiers_.empty()) require(false, fmt::format("the modifier .{}", modifiers_.front()));
  if (operands_left() != 0) require(false, fmt::format("the operand {}", peek()));
  std::ranges::move(before_, std::back_inserter(code));
  code.push_back(std::move(result));
  std::ranges::move(after_, std::back_inserter(code));
}

}  // namespace warpsim::isa::sass
