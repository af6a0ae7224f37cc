// Reading and writing an instruction's operands.
#include <fmt/core.h>

#include <algorithm>

#include "isa/abi.h"
#include "isa/names.h"
#include "isa/ptx/translator.h"

namespace warpsim::isa::ptx {
namespace {

using Kind = Expression::Kind;

bool is_register(const Binding& binding) {
  return binding.declaration != nullptr && binding.declaration->space == Space::reg;
}

// The room that a local variable needs to be aligned more strictly than the stack is.
uint32_t slack_of(const Declaration& variable) {
  return variable.space == Space::local
             ? std::max(variable.alignment, passes::stack_alignment) - passes::stack_alignment
             : 0;
}

}  // namespace

Arg Translator::fresh(Type type) {
  return type == Type::pred ? Arg(function().fresh(Operand::Kind::pred)) : function().fresh_words(words_of(type));
}

uint32_t Translator::read_literal(size_t index) const {
  if (operand(index).kind != Kind::integer) fail(fmt::format("operand {} should be a number", index + 1));
  return static_cast<uint32_t>(operand(index).bits);
}

std::vector<Expression> Translator::elements(const Expression& vector) {
  if (vector.kind == Kind::vector) return vector.parts;
  const std::optional<Binding> binding = vector.kind == Kind::name ? find(vector.name) : std::nullopt;
  std::vector<Expression> members(binding && is_register(*binding) ? binding->declaration->vector : 1, vector);
  for (uint32_t index = 0; index < members.size(); ++index) members[index].component = index;
  return members;
}

Arg Translator::register_words(const Expression& expression, const Binding& binding) {
  if (!is_register(binding)) fail(fmt::format("`{}` is not a register", expression.name));
  size_t component = expression.component.value_or(binding.declaration->vector == 1 ? 0 : std::string_view::npos);
  if (const size_t dot = expression.name.find('.'); dot != std::string_view::npos) {
    const std::string_view selector = expression.name.substr(dot + 1);
    component = std::string_view("xyzwrgba").find(selector);
    if (selector.size() != 1 || component == std::string_view::npos)
      fail(fmt::format("`.{}` selects nothing", selector));
    component %= 4;
  }
  if (component >= binding.declaration->vector) fail(fmt::format("`{}` is not one scalar", expression.name));
  const size_t width = words_of(binding.declaration->type);
  return Arg(binding.words.subspan(component * width, width));
}

Arg Translator::read(const Expression& expression, Type type) {
  const unsigned width = words_of(type);
  if (expression.is_number()) {
    if (type == Type::pred) return Arg(truth).inverted(expression.bits == 0);
    return number(expression.bits_as(type), width);
  }
  if (expression.kind != Kind::name || expression.negate) fail("an operand should be a register or a number");
  const std::optional<Binding> binding = find(expression.name.substr(0, expression.name.find('.')));
  if (!binding) {
    const std::optional<Arg> value = read_special(*this, expression.name, width);
    if (value && function()[(*value)[0]].predicate() == (type == Type::pred)) return value->inverted(expression.invert);
    if (value) fail(fmt::format("`{}` cannot be read as .{}", expression.name, name_of(type)));
    fail(fmt::format("`{}` is not declared", expression.name));
  }
  if (type != Type::pred && (!is_register(*binding) || expression.bits != 0)) return read_address(expression, width);

  const Arg words = register_words(expression, *binding);
  const Type declared = binding->declaration->type;
  if ((declared == Type::pred) != (type == Type::pred) || words.width < width ||
      (expression.invert && type != Type::pred)) {
    fail(fmt::format("`{}` is .{}, but .{} is needed", expression.name, name_of(declared), name_of(type)));
  }
  return Arg(words.words().first(width)).inverted(expression.invert);
}

void Translator::write(const Expression& expression, const Arg& value, Type type) {
  if (expression.name == "_") return;
  if (expression.negate || expression.invert || expression.bits != 0) fail("its result needs a plain register");
  const Binding binding = bind(expression);
  const Arg words = register_words(expression, binding);
  const Type declared = binding.declaration->type;
  if ((declared == Type::pred) != (type == Type::pred) || words.width < words_of(type)) {
    fail(fmt::format("`{}` is .{}, but .{} is needed", expression.name, name_of(declared), name_of(type)));
  }
  const bool widens = bits_of(declared) > bits_of(type);
  if (widens && words.width > 2) fail(fmt::format("`{}` is too wide", expression.name));
  copy(words, widens ? extend(value, bits_of(type), is_signed(type), words.width) : value);
}

void Translator::write_pair(size_t index, const Arg& value, Type type, const Arg& predicate) {
  const Expression& both = operand(index);
  if (both.kind != Kind::pair) return write(both, value, type);
  write(both.parts[0], value, type);
  write(both.parts[1], predicate, Type::pred);
}

Arg Translator::read_packed(const Expression& vector, Type member, size_t count) {
  const std::vector<Expression> members = elements(vector);
  const unsigned bits = bits_of(member);
  if (members.size() != count) fail(fmt::format("a vector should have {} members, not {}", count, members.size()));
  if (count * bits > 32 * size_t{Arg::max_width} || bits < 8) fail("there is no vector of this size");
  std::vector<Value> words;
  for (size_t index = 0; index < count; ++index) {
    const Arg value = read(members[index], member);
    const unsigned byte = index * bits % 32 / 8;
    if (byte == 0) {
      words.insert(words.end(), value.words().begin(), value.words().end());
    } else {
      constexpr std::array<uint32_t, 4> insert_at{0, 0x3240, 0x5410, 0x4210};
      words.back() = compute(Opcode::prmt, Type::b32, {words.back(), value, number(insert_at[byte])})[0];
    }
  }
  return Arg(words);
}

void Translator::write_packed(const Expression& vector, const Arg& value, Type member, size_t count) {
  const std::vector<Expression> members = elements(vector);
  const unsigned bits = bits_of(member);
  if (members.size() != count) fail(fmt::format("a vector should have {} members, not {}", count, members.size()));
  if (count * bits > 32 * size_t{value.width}) fail("there is no vector of this size");
  // The members may be among the value's own registers.
  const Arg held = function().fresh_words(value.width);
  copy(held, value);
  for (size_t index = 0; index < count; ++index) {
    const Arg words(held.words().subspan(index * bits / 32, words_of(member)));
    write(members[index], index * bits % 32 == 0 ? words : shift_right(words, index * bits % 32), member);
  }
}

Arg Translator::read_address(const Expression& expression, unsigned width) {
  if (width > 2) fail("an address has at most 64 bits");
  if (expression.kind == Kind::integer) return number(expression.bits, width);
  const Binding binding = bind(expression);
  if (expression.negate || expression.invert) fail("an address cannot be negated");
  Arg base = is_register(binding) ? register_words(expression, binding) : address_of(binding, width);
  if (function()[base[0]].predicate()) fail(fmt::format("`{}` cannot be an address", expression.name));
  base = extend(base, 32 * base.width, false, width);
  return expression.bits == 0 ? base : add(base, number(expression.bits, width));
}

// In the variable's own state space.
Arg Translator::address_of(const Binding& binding, unsigned width) {
  if (binding.declaration == nullptr) return number(binding.symbol->pointer(), width);
  const Declaration& variable = *binding.declaration;
  if (variable.space == Space::shared) {
    const Arg address = function().fresh();
    lowering_.address_shared(variable, function(), emit({Opcode::mov, {}, {Type::b32}, {address}, {zero}}));
    return address;
  }
  if (in_bank(variable)) {
    const auto& parameters = lowering_.signature().parameters;
    return number(abi::arguments + std::ranges::find(parameters, variable.name, &Parameter::name)->offset);
  }
  if (variable.space == Space::local || variable.space == Space::param) {
    const uint32_t slack = slack_of(variable);
    const Arg address = add(passes::stack_pointer, number(frame_offset_of(binding) + slack));
    return slack == 0 ? address : mask(address, -variable.alignment);
  }
  if (variable.space == Space::texture) {
    fail(fmt::format("`{}` is a texture or surface reference, which CUDA 12 removed: use an object", variable.name));
  }
  if (binding.symbol == nullptr) fail(fmt::format("`{}` must be declared outside the function", variable.name));
  if (!binding.symbol->defined()) fail(fmt::format("`{}` is declared but never defined", variable.name));
  const Variable& stored = lowering_.linker().variables()[binding.symbol->number];
  if (variable.space == Space::constant) return number(stored.bank_offset);
  return constant(abi::relocation_bank, lowering_.relocation_of(stored), width);
}

// A function's parameter whose address is taken is copied to the stack on entry.
uint32_t Translator::frame_offset_of(const Binding& binding) {
  const Declaration& variable = *binding.declaration;
  const auto [entry, added] = frame_offsets_.try_emplace(&variable);
  if (!added) return entry->second;
  if (function().frame_bytes + variable.size() + slack_of(variable) > passes::most_frame_bytes) {
    variable.place.fail(fmt::format("with `{}`, local memory is over its 512 KiB", variable.name));
  }
  const auto& parameters = routine().parameters;
  if (variable.space == Space::param && std::ranges::count(parameters, variable.name, &Declaration::name) == 0) {
    fail(fmt::format("the address of `{}` cannot be taken", variable.name));
  }
  const uint32_t offset = function().add_to_frame(passes::align_up(variable.size(), 4) + slack_of(variable),
                                                  std::clamp(variable.alignment, 4U, passes::stack_alignment));
  for (uint32_t word = 0; word < binding.words.size(); ++word) {
    function().blocks[0].append(
        function().make({.opcode = Opcode::st,
                         .modifiers = {Modifier::local},
                         .types = {Type::b32},
                         .sources = {passes::stack_pointer, zero, number(offset + 4 * word), binding.words[word]},
                         .source = source}));
  }
  return entry->second = offset;
}

}  // namespace warpsim::isa::ptx
