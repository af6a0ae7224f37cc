// Walking a function's statements: its values, blocks and calls.
#include "isa/spirv/translator.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/spirv/instructions/rules.h"

namespace warpsim::isa::spirv {
namespace {

using passes::BlockId;

constexpr unsigned deepest_call = 64;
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

void Translator::walk(Frame& frame) {
  if (++depth_ > deepest_call)
    fail(fmt::format("calls may be nested at most {} deep, and may not be recursive", deepest_call));
  Frame* const caller = std::exchange(frame_, &frame);
  for (const Statement& statement : frame.body.subspan(1)) module_.at(&statement, [&] { translate(statement); });
  frame_ = caller;
  --depth_;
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

bool Translator::translate_control() {
  const Statement& statement = statement_;
  switch (statement.op) {
    case Op::OpNop:
    case Op::OpLine:
    case Op::OpNoLine:
    case Op::OpFunctionParameter:
    case Op::OpSelectionMerge:
      break;
    case Op::OpVariable:
      define(variables_.declare_local(statement));
      break;
    case Op::OpLabel:
      continue_in(block_of(frame_->label = statement.result));
      break;
    case Op::OpLoopMerge:
      function().blocks[block_of(frame_->label)].unroll = (statement[2] & mask_of(spv::LoopControlMask::Unroll)) != 0;
      function().blocks[block_of(frame_->label)].no_unroll =
          (statement[2] & mask_of(spv::LoopControlMask::DontUnroll)) != 0;
      break;
    case Op::OpPhi: {
      const Scalars result = fresh(result_type());
      assign(result, carrier_of(statement));
      define(result);
      break;
    }
    case Op::OpBranch:
      jump(edge_to(statement[0]));
      break;
    case Op::OpBranchConditional:
      end_block({.opcode = Opcode::bra, .sources = {(~scalar(0)).predicate()}},
                {edge_to(statement[2]), edge_to(statement[1])});
      break;
    case Op::OpSwitch:
      branch_by_value();
      break;
    case Op::OpFunctionCall:
      call();
      break;
    case Op::OpReturnValue:
      assign(frame_->result, scalars(0));
      [[fallthrough]];
    case Op::OpReturn:
      leave();
      break;
    case Op::OpUnreachable:
      emit({.opcode = Opcode::trap});
      end_block({.opcode = Opcode::exit});
      break;
    case Op::OpCopyObject:
      pass(statement[0], *frame_, statement.result);
      break;
    default:
      return false;
  }
  return true;
}

void Translator::leave() {
  if (frame_->after == passes::no_block) return end_block({.opcode = Opcode::exit});
  jump(frame_->after);
}

void Translator::call() {
  const Statement statement = statement_;
  const SourceLine line = source;
  Frame callee{.body = module_.function(statement[0]), .after = function().add_block(), .result = fresh(result_type())};
  for (size_t index = 1; index < operand_count(); ++index) {
    require(index < callee.body.size() && callee.body[index].op == Op::OpFunctionParameter,
            "a call has too many arguments");
    pass(statement[index], callee, callee.body[index].result);
  }
  walk(callee);
  continue_in(callee.after);
  statement_ = statement;
  source = line;
  define(callee.result);
}

void Translator::pass(Id argument, Frame& to, Id parameter) {
  if (const Pointer* pointer = find_pointer(argument)) {
    to.pointers.insert_or_assign(parameter, Pointer(*pointer));
  } else {
    to.values.insert_or_assign(parameter, Datum(value_of(argument)));
  }
}

void Translator::branch_by_value() {
  const Scalar selector = scalar(0).as_unsigned();
  const size_t words = words_of(selector.type());
  // Cases with one target share a branch.
  std::vector<std::pair<Id, Scalar>> targets;
  for (size_t at = 2; at < operand_count(); at += words + 1) {
    spend(targets.size() / 16 + 1);
    const Id label = statement_[at + words];
    const Scalar matches =
        equal(selector, selector.like_bits(statement_[at] | (words == 2 ? uint64_t{statement_[at + 1]} << 32U : 0)));
    const auto same = std::ranges::find(targets, label, &std::pair<Id, Scalar>::first);
    if (same == targets.end()) {
      targets.emplace_back(label, matches);
    } else {
      same->second = same->second | matches;
    }
  }
  for (const auto& [label, matches] : targets) jump_if(matches.arg(), edge_to(label));
  jump(edge_to(statement_[1]));
}

BlockId Translator::block_of(Id label) {
  const auto [entry, added] = frame_->blocks.try_emplace(label);
  if (added) {
    const Statement* place = &module_.definition(label, Op::OpLabel);
    require(place > &frame_->body.front() && place <= &frame_->body.back(), "a branch leaves its function");
    entry->second = function().add_block();
  }
  return entry->second;
}

// Gives the target's phis their values from this block. That is harmless where the branch then goes elsewhere.
BlockId Translator::edge_to(Id label) {
  const BlockId block = block_of(label);
  for (const Statement& next :
       std::span(&module_.definition(label, Op::OpLabel), &frame_->body.back() + 1).subspan(1)) {
    if (next.op != Op::OpPhi && next.op != Op::OpLine && next.op != Op::OpNoLine && next.op != Op::OpExtInst) break;
    spend(next.operands.size() / 16 + 1);
    for (size_t at = 0; next.op == Op::OpPhi && at < next.operands.size(); at += 2) {
      if (next[at + 1] == frame_->label) assign(carrier_of(next), value_of(next[at]).scalars);
    }
  }
  return block;
}

const Scalars& Translator::carrier_of(const Statement& phi) {
  const auto [entry, added] = frame_->carriers.try_emplace(phi.result);
  if (added) entry->second = fresh(module_.type(phi.type));
  return entry->second;
}

Scalar Translator::either(const Scalar& condition, const std::function<Scalar()>& yes,
                          const std::function<Scalar()>& no) {
  const BlockId otherwise = function().add_block();
  const BlockId after = function().add_block();
  jump_if((~condition).predicate(), otherwise);
  const Scalar first = yes();
  const Scalar result = Scalar::fresh(*this, first.type());
  assign({result}, {first});
  jump(after);
  continue_in(otherwise);
  assign({result}, {no()});
  continue_in(after);
  return result;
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
  if (work_ + function().value_count() > most_work) fail("the shader is too large, with its calls written out");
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
