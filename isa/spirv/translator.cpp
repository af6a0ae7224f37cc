// Translating a statement: its line, its operands and its result.
#include "isa/spirv/translator.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

constexpr size_t most_work = 1 << 20;  // Statements and scalars, with every call written out.

}  // namespace

Translator::Translator(const Module& module, const Bindings& bindings, const EntryPoint& entry, Kernel& kernel,
                       passes::Function& function)
    : Arithmetic(function),
      module_(module),
      entry_(entry),
      kernel_(kernel),
      variables_(module, bindings, entry.block, kernel, *this) {}

void Translator::run() {
  Frame frame{.body = module_.function(entry_.function)};
  // What comes before the first line belongs to it.
  const auto first = std::ranges::find_if(frame.body, [](const Statement& each) { return each.line != 0; });
  const Statement& heading = first != frame.body.end() ? *first : frame.body.front();
  kernel_.files = {module_.file_of(heading)};
  source = {0, heading.line};

  function().add_block();
  continue_in(function().add_block());
  variables_.initialise();
  walk(frame);
  end_block({.opcode = Opcode::exit});
}

void Translator::translate(const Statement& statement) {
  spend(1);
  statement_ = statement;
  made_.clear();
  if (statement.line != 0) {
    const auto [number, added] = file_numbers_.try_emplace(statement.file);
    if (added) {
      const std::string file = module_.file_of(statement);
      number->second = static_cast<uint32_t>(std::ranges::find(kernel_.files, file) - kernel_.files.begin());
      if (number->second == kernel_.files.size()) kernel_.files.push_back(file);
    }
    source = {number->second, statement.line};
  }
  may_fuse = !module_.decoration(statement.result, spv::Decoration::NoContraction);

  if (statement.op == Op::OpExtInst) {
    statement_.operands = statement.from(2);
    apply_extended_rule(*this, module_.definition(statement[0], Op::OpExtInstImport).text(0), statement[1]);
  } else if (!translate_control()) {
    apply_rule(*this, statement.op);
  }
}

Scalars Translator::fresh(const DataType& type) {
  Scalars scalars;
  Layout{&type}.each_scalar(
      [&](const DataType& part, uint64_t) { scalars.push_back(Scalar::fresh(*this, part.scalar)); });
  spend(scalars.size());
  return scalars;
}

void Translator::assign(const Scalars& to, const Scalars& from) {
  require(to.size() == from.size(), "a value does not fit its type");
  for (size_t index = 0; index < to.size(); ++index) copy(to[index].arg(), from[index].as(to[index].type()).arg());
}

void Translator::spend(size_t scalars) {
  work_ += scalars;
  if (work_ + function().value_count() > most_work)
    fail(fmt::format("a shader may have at most {} operations and values, with its calls written out", most_work));
}

const Pointer* Translator::find_pointer(Id id) {
  const auto own = frame_->pointers.find(id);
  return own != frame_->pointers.end() ? &own->second : variables_.global(id);
}

const Datum& Translator::value_of(Id id) {
  if (const auto own = frame_->values.find(id); own != frame_->values.end()) {
    spend(own->second.scalars.size() / 4);
    return own->second;
  }
  const auto [made, added] = made_.try_emplace(id);
  if (!added) return made->second;
  if (const Constant* constant = module_.find_constant(id)) {
    spend(constant->scalars.size());
    return made->second = {constant->type, variables_.scalars_of(*constant)};
  }
  const Pointer* pointer = find_pointer(id);
  require(pointer != nullptr, "a value is used before it is defined");
  const DataType& type = module_.type_of(id);
  require(type.kind == DataType::Kind::pointer, "a result does not fit its type");
  return made->second = {&type, {pointer->as_scalar(*this).as(type.scalar)}};
}

Scalar Translator::scalar(size_t index) {
  const Scalars& all = scalars(index);
  require(all.size() == 1, "an operand should be a scalar");
  return all[0];
}

Pointer Translator::pointer(size_t index) {
  if (const Pointer* known = find_pointer(statement_[index])) return *known;
  const DataType& type = *datum(index).type;
  require(type.kind == DataType::Kind::pointer, "an operand should be a pointer");
  require(type.scalar == Type::u64 || type.storage == spv::StorageClass::Workgroup, "a pointer leads to no variable");
  return {.layout = {&module_.type(type.pointee)},
          .space = type.scalar == Type::u64 ? Modifier::global : Modifier::shared,
          .base = scalar(index).arg(),
          .alignment = 1};
}

void Translator::define(Scalars scalars) {
  const DataType& type = result_type();
  require(scalars.size() == type.scalars, "a result does not fit its type");
  spend(scalars.size());
  auto next = scalars.begin();
  Layout{&type}.each_scalar([&](const DataType& part, uint64_t) {
    require(next->fits(part.scalar), "a result does not fit its type");
    *next = next->as(part.scalar);
    ++next;
  });
  frame_->values.insert_or_assign(statement_.result, Datum{&type, std::move(scalars)});
}

void Translator::define_each(size_t index, const std::function<Scalar(const Scalar&)>& operation) {
  Scalars results;
  for (const Scalar& each : scalars(index)) results.push_back(operation(each));
  define(std::move(results));
}

}  // namespace warpsim::isa::spirv
