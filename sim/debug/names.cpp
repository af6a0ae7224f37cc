// What the names in an expression stand for. The program's own come first, and a $ passes over them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/text/syntax.h"
#include "sim/config/input.h"
#include "sim/debug/expression.h"
#include "sim/debug/source.h"
#include "sim/session/parameters.h"

namespace warpsim::debug {
namespace {

using Kind = isa::Operand::Kind;
using Names = std::vector<std::pair<std::string, Expression>>;

const Element& or_words(const Element* element) { return element != nullptr ? *element : Element::named("i32"); }

Expression pointer(uint64_t address, const Element* pointee) {
  Expression result = constant(address, Element::named("u64"));
  result.pointee = &or_words(pointee);
  return result;
}

Expression variable(uint64_t address, uint64_t bytes, const Element* element) {
  const Element& type = bytes < or_words(element).bytes ? Element::named("u8") : or_words(element);
  return object_at(pointer(address, &type), type, bytes == type.bytes ? 0 : bytes / type.bytes);
}

const Element* declared_type(const isa::Kernel& kernel, const std::string& name) {
  return declaration_of(kernel, name).value_or(Declaration{}).element;
}

Expression argument(const isa::Parameter& parameter, const session::ParameterType& type) {
  const bool is_scalar = type.element != nullptr && !type.is_pointer && type.element->bytes == parameter.size;
  if (!is_scalar && parameter.size != sizeof(uint64_t))
    return variable(generic_address(isa::Space::constant, isa::abi::arguments + parameter.offset), parameter.size,
                    nullptr);
  const Element& element = is_scalar ? *type.element : Element::named("u64");
  const isa::Space space = parameter.role == isa::Parameter::Role::shared ? isa::Space::shared : isa::Space::global;
  const auto read = [&element, space, offset = parameter.offset](const Thread& thread) -> Number {
    const Number value = element.load(&thread.request.arguments.at(offset));
    return space == isa::Space::shared ? generic_address(space, wrapped(value)) : value;
  };
  return {.value = read, .type = &element, .pointee = type.is_pointer ? &or_words(type.element) : nullptr};
}

void add_arguments(const Thread& thread, Names& names) {
  const isa::Signature& signature = thread.kernel().signature;
  const std::vector<session::ParameterType> types = session::parameter_types(signature);
  const std::vector<std::string> written = parameter_names(thread.kernel());
  for (size_t i = 0; i < types.size(); ++i) {
    Expression value = argument(signature.parameters[i], types[i]);
    // PTX alone does not say that it is a pointer.
    if (value.pointee == nullptr && value.type->name == "u64" &&
        thread.memory.find(wrapped(value.value(thread))) != nullptr)
      value.pointee = &or_words(nullptr);
    names.emplace_back(written[i], value);
    names.emplace_back(fmt::format("arg{}", i), value);
  }
}

// A buffer has the type of the argument that points to it.
void add_buffers(const Thread& thread, Names& names) {
  const size_t arguments = names.size();
  for (const auto& [address, allocation] : thread.allocations) {
    if (allocation->name.empty() || thread.request.kernel->module->symbol(allocation->name)) continue;
    const Element* type = nullptr;
    for (const auto& [name, each] : std::span(names).first(arguments)) {
      if (each.pointee != nullptr && thread.memory.find(wrapped(each.value(thread))) == allocation) type = each.pointee;
    }
    names.emplace_back(allocation->name, variable(address, allocation->size, type));
  }
}

std::optional<Expression> program_variable(const std::string& name, const Thread& thread) {
  const isa::Kernel& kernel = thread.kernel();
  for (const isa::SharedVariable& each : thread.request.kernel->shared_variables()) {
    if (plain_name(each.name) == name && each.size != 0)
      return variable(generic_address(isa::Space::shared, each.address), each.size, declared_type(kernel, name));
  }
  const exec::Module& module = *thread.request.kernel->module;
  for (const isa::Variable& each : module.program().variables()) {
    const std::optional<exec::Module::Symbol> symbol = module.symbol(each.name);
    if (symbol && plain_name(each.name) == name)
      return variable(symbol->address, symbol->size, declared_type(kernel, name));
  }
  const std::optional<Declaration> declared = declaration_of(kernel, name);
  if (!declared || !declared->external || thread.request.dynamic_shared_bytes == 0) return std::nullopt;
  return variable(generic_address(isa::Space::shared, isa::abi::shared_start + kernel.shared_bytes),
                  thread.request.dynamic_shared_bytes, declared->element);
}

void add_built_ins(Names& names) {
  const auto add = [&](const std::string& name, bool by_lane, auto read) {
    names.emplace_back(name, Expression{.value = [read](const Thread& thread) -> Number { return read(thread); },
                                        .type = &Element::named("i64"),
                                        .by_lane = by_lane});
  };
  for (const auto& [letter, member] : {std::pair('x', &isa::Dim3::x), {'y', &isa::Dim3::y}, {'z', &isa::Dim3::z}}) {
    const auto axis = member;
    add(fmt::format("threadIdx.{}", letter), true, [axis](const Thread& t) { return t.position().*axis; });
    add(fmt::format("blockIdx.{}", letter), false,
        [axis](const Thread& t) { return t.warp().block().position().*axis; });
    add(fmt::format("blockDim.{}", letter), false, [axis](const Thread& t) { return t.request.block.*axis; });
    add(fmt::format("gridDim.{}", letter), false, [axis](const Thread& t) { return t.request.grid.*axis; });
  }
  add("thread", true, [](const Thread& t) { return t.number(); });
  add("lane", true, [](const Thread& t) { return t.lane; });
  add("warp", false, [](const Thread& t) { return t.warp().index(); });
  add("block", false, [](const Thread& t) { return t.warp().block().index(); });
  add("sm", false, [](const Thread& t) { return t.warp().special(isa::Special::smid); });
  add("launch", false, [](const Thread& t) { return t.launch; });
  add("cycle", false, [](const Thread& t) { return t.cycle; });
  add("active", false, [](const Thread& t) { return t.warp().active; });
  add("pc", false, [](const Thread& t) {
    return t.kernel().code[std::min<size_t>(t.warp().pc, t.kernel().code.size() - 1)].cost.address;
  });

  names.emplace_back("shared", pointer(generic_address(isa::Space::shared, isa::abi::shared_start), nullptr));
  names.emplace_back("local", pointer(generic_address(isa::Space::local, 0), nullptr)).second.by_lane = true;
  const auto bank = [](uint64_t number) {
    return pointer(generic_address(isa::Space::constant, number << 32U), nullptr);
  };
  names.emplace_back("constant", bank(isa::abi::module_bank));
  for (uint32_t number = 0; number <= isa::abi::relocation_bank; ++number)
    names.emplace_back(fmt::format("c{}", number), bank(number));
}

// r4, r4:5, ur0, p0, up0 or b0.
std::optional<Expression> register_value(const std::string& name, const Thread& thread) {
  const size_t colon = name.find(':');
  const std::optional<isa::Operand> operand = isa::text::register_named(config::lower_case(name.substr(0, colon)));
  if (!operand) return std::nullopt;
  const bool pair = colon != std::string::npos;
  if (pair && (!operand->is_register() || name.substr(colon + 1) != std::to_string(operand->index + 1)))
    throw std::invalid_argument(name + ": a range is two registers in a row, as in r2:3");
  const RegisterMap places = registers_of(*thread.request.kernel);
  const auto place = [&](uint32_t word) {
    const auto found = places.find({operand->kind, operand->index + word});
    if (found == places.end()) throw std::invalid_argument(fmt::format("this kernel does not use {}", name));
    return found->second;
  };
  const uint32_t low = place(0);
  const uint32_t high = place(pair ? 1 : 0);
  const Element& type = Element::named(pair ? "u64" : operand->kind == Kind::barrier ? "u32" : "i32");
  const auto read = [operand = *operand, low, high, &type](const Thread& each) -> Number {
    const isa::Registers& registers = each.warp().registers;
    if (!operand.is_register())
      return operand.is_predicate() ? registers.masks[low] >> each.lane & 1U : registers.masks[low];
    const isa::Row* const rows = registers.files[isa::Slot::warp_rows];
    return from_bits(uint64_t{rows[high].lane[each.lane]} << 32U | rows[low].lane[each.lane], type);
  };
  return Expression{.value = read, .type = &type, .by_lane = !operand->is_uniform() && operand->kind != Kind::barrier};
}

}  // namespace

Expression look_up(const std::string& name, const Thread& thread) {
  const bool built_in = name.starts_with('$');
  const std::string word = name.substr(built_in ? 1 : 0);
  Names names;
  const auto find = [&] { return std::ranges::find(names, word, &Names::value_type::first); };
  if (!built_in) {
    add_arguments(thread, names);
    if (find() != names.end()) return find()->second;
    if (std::optional<Expression> found = program_variable(word, thread)) return *found;
    add_buffers(thread, names);
  }
  add_built_ins(names);
  if (find() != names.end()) return find()->second;
  if (std::optional<Expression> found = register_value(word, thread)) return *found;

  std::vector<std::string> known;
  std::ranges::transform(names, std::back_inserter(known), &Names::value_type::first);
  if (declaration_of(thread.kernel(), word))
    throw std::invalid_argument(fmt::format("the code does not say where {} is; try `shared[i]`, or --code ptx", name));
  const std::string hint = word.size() > 3 ? config::did_you_mean(word, known) : "";
  throw std::invalid_argument(fmt::format(
      "nothing is called '{}'{}", name,
      hint.empty() ? ". A local variable has no name once compiled: find its register with `disassemble`" : hint));
}

}  // namespace warpsim::debug
