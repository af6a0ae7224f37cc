// What the names in an expression stand for. The program's own come first, and a $ passes over them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/text/syntax.h"
#include "sim/config/input.h"
#include "sim/debug/declarations.h"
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

// An array has its declared shape if that can be worked out and agrees with its size.
Expression declared_variable(uint64_t address, uint64_t bytes, const std::optional<Declaration>& declared,
                             const Thread& thread, unsigned depth) {
  Expression flat = variable(address, bytes, declared ? declared->element : nullptr);
  if (!declared || declared->element == nullptr) return flat;
  std::vector<uint64_t> lengths;
  uint64_t length = 1;
  try {
    for (size_t i = declared->extents.size(); i-- > 1;) {
      length *= wrapped(parse_expression(declared->extents[i], thread, depth + 1).value(thread));
      lengths.insert(lengths.begin(), length);
    }
  } catch (const std::invalid_argument&) {
    return flat;
  }
  if (length != 0 && flat.count % length == 0) flat.row_lengths = lengths;
  return flat;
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

void add_arguments(const Thread& thread, const Declarations& source, Names& names) {
  const isa::Signature& signature = thread.kernel().signature;
  const std::vector<session::ParameterType> types = session::parameter_types(signature);
  const std::vector<std::string> written = source.parameters();
  for (size_t i = 0; i < types.size(); ++i) {
    Expression value = argument(signature.parameters[i], types[i]);
    // PTX alone does not say that it is a pointer.
    if (value.pointee == nullptr && value.type->name == "u64" &&
        thread.memory.find(wrapped(value.value(thread))) != nullptr)
      value.pointee = &or_words(nullptr);
    if (const std::optional<Declaration> member = source.member_of(written[i])) {
      value.pointee = &or_words(member->element);
      names.emplace_back(member->name, member->extents.empty() ? object_at(value, *value.pointee) : value);
    }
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

std::optional<Expression> program_variable(const std::string& name, const Thread& thread, const Declarations& source,
                                           unsigned depth) {
  const std::optional<Declaration> declared = source.variable(name);
  const auto at = [&](uint64_t address, uint64_t bytes) {
    return declared_variable(address, bytes, declared, thread, depth);
  };
  for (const isa::SharedVariable& each : thread.request.kernel->shared_variables()) {
    if (plain_name(each.name) == name && each.size != 0)
      return at(generic_address(isa::Space::shared, each.address), each.size);
  }
  const exec::Module& module = *thread.request.kernel->module;
  for (const isa::Variable& each : module.program().variables()) {
    const std::optional<exec::Module::Symbol> symbol = module.symbol(each.name);
    if (symbol && plain_name(each.name) == name) return at(symbol->address, symbol->size);
  }
  if (!declared || !declared->external || thread.request.dynamic_shared_bytes == 0) return std::nullopt;
  return at(generic_address(isa::Space::shared, isa::abi::shared_start + thread.kernel().shared_bytes),
            thread.request.dynamic_shared_bytes);
}

std::optional<Expression> defined_value(const std::string& name, const Thread& thread, const Declarations& source,
                                        unsigned depth) try {
  const std::optional<std::string> formula = source.formula(name, thread.macros);
  return formula ? std::optional(parse_expression(*formula, thread, depth + 1)) : std::nullopt;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(
      depth != 0 ? fmt::format("it depends on {}", name)
                 : fmt::format("{} cannot be worked out from the source: {}. `disassemble` shows its register", name,
                               error.what()));
}

template <class Read>
void add_built_in(Names& names, const std::string& name, std::string_view type, bool by_lane, Read read) {
  names.emplace_back(name, Expression{.value = [read](const Thread& thread) -> Number { return read(thread); },
                                      .type = &Element::named(type),
                                      .by_lane = by_lane});
}

// By CUDA's, GLSL's and OpenCL's names.
void add_positions(Names& names, size_t number) {
  const auto axis = std::array{&isa::Dim3::x, &isa::Dim3::y, &isa::Dim3::z}[number];
  const auto add = [&](std::string_view cuda, std::string_view glsl, std::string_view opencl, bool by_lane, auto read) {
    for (const std::string_view name : {cuda, glsl}) {
      if (!name.empty()) add_built_in(names, fmt::format("{}.{}", name, "xyz"[number]), "u32", by_lane, read);
    }
    add_built_in(names, fmt::format("{}({})", opencl, number), "u64", by_lane, read);
  };
  const auto thread = [axis](const Thread& t) { return t.position().*axis; };
  const auto block = [axis](const Thread& t) { return t.warp().block().position().*axis; };
  const auto threads = [axis](const Thread& t) -> uint64_t { return t.request.block.*axis; };
  const auto blocks = [axis](const Thread& t) { return t.request.grid.*axis; };
  const auto offset = [number](const Thread& t) {
    return uint64_t{t.request.driver_registers[2 * number + 1]} << 32U | t.request.driver_registers[2 * number];
  };
  add("threadIdx", "gl_LocalInvocationID", "get_local_id", true, thread);
  add("blockIdx", "gl_WorkGroupID", "get_group_id", false, block);
  add("blockDim", "gl_WorkGroupSize", "get_local_size", false, threads);
  add("gridDim", "gl_NumWorkGroups", "get_num_groups", false, blocks);
  add("", "gl_GlobalInvocationID", "get_global_id", true,
      [=](const Thread& t) { return block(t) * threads(t) + thread(t) + offset(t); });
  add("", "", "get_global_size", false, [=](const Thread& t) { return blocks(t) * threads(t); });
}

void add_built_ins(Names& names) {
  for (size_t axis = 0; axis < 3; ++axis) add_positions(names, axis);
  names.emplace_back("warpSize", constant(isa::warp_size, Element::named("i32")));
  add_built_in(names, "gl_LocalInvocationIndex", "u32", true, [](const Thread& t) { return t.number(); });
  const auto add = [&](const std::string& name, bool by_lane, auto read) {
    add_built_in(names, name, "i64", by_lane, read);
  };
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

Expression look_up(const std::string& name, const Thread& thread, unsigned depth) {
  constexpr unsigned deepest = 12;
  if (depth > deepest) throw std::invalid_argument(fmt::format("definitions may be {} deep at most", deepest));
  const bool built_in = name.starts_with('$');
  const std::string word = name.substr(built_in ? 1 : 0);
  const Declarations source(thread.kernel());
  Names names;
  const auto find = [&] { return std::ranges::find(names, word, &Names::value_type::first); };
  if (!built_in) {
    add_arguments(thread, source, names);
    if (find() != names.end()) return find()->second;
    if (std::optional<Expression> found = program_variable(word, thread, source, depth)) return *found;
    if (std::optional<Expression> found = defined_value(word, thread, source, depth)) return *found;
    add_buffers(thread, names);
  }
  add_built_ins(names);
  // Every built-in that a language has is in mixed case or is a function. The rest are the debugger's own.
  const bool in_language = word != config::lower_case(word) || word.ends_with(')');
  if (depth != 0 && (!in_language || find() == names.end()))
    throw std::invalid_argument(fmt::format("it depends on {}", name));
  if (find() != names.end()) return find()->second;
  if (std::optional<Expression> found = register_value(word, thread)) return *found;

  std::vector<std::string> known;
  std::ranges::transform(names, std::back_inserter(known), &Names::value_type::first);
  if (source.variable(word))
    throw std::invalid_argument(fmt::format("the code does not say where {} is; try `shared[i]`, or --code ptx", name));
  const std::string hint = word.size() > 3 ? config::did_you_mean(word, known) : "";
  throw std::invalid_argument(
      fmt::format("nothing is called '{}'{}", name,
                  hint.empty() ? " here. `info locals` and `help expressions` list what is" : hint));
}

}  // namespace warpsim::debug
