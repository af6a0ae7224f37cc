// A function's blocks, loops and calls.
#include <fmt/core.h>

#include <algorithm>

#include "isa/spirv/translator.h"

namespace warpsim::isa::spirv {
namespace {

using passes::BlockId;

constexpr unsigned deepest_call = 64;

}  // namespace

void Translator::walk(Frame& frame) {
  if (++depth_ > deepest_call)
    fail(fmt::format("calls may be nested at most {} deep, and may not be recursive", deepest_call));
  Frame* const caller = std::exchange(frame_, &frame);
  frame.returning = function().fresh(Operand::Kind::pred);
  copy(frame.returning, passes::never);
  for (const Statement& statement : frame.body.subspan(1)) module_.at(&statement, [&] { translate(statement); });
  require(frame.loops.empty(), "a loop has no end");
  frame_ = caller;
  --depth_;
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
      if (!frame_->loops.empty() && frame_->loops.back().merge == statement.result) close_loop();
      continue_in(block_of(frame_->label = statement.result));
      break;
    case Op::OpLoopMerge:
      open_loop();
      break;
    case Op::OpPhi: {
      const Scalars result = fresh(result_type());
      assign(result, carrier_of(statement));
      define(result);
      break;
    }
    case Op::OpBranch:
      branch(statement[0]);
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

// What comes just before a `break` or a `return` is in the loop for SPIR-V, but on no cycle, so the passes would have
// the lanes of all rounds meet before it. A subgroup operation there would see the difference. So where there are any,
// every way out of a loop's body goes through one block at its end.
void Translator::open_loop() {
  const BlockId header = block_of(frame_->label);
  function().blocks[header].unroll = (statement_[2] & mask_of(spv::LoopControlMask::Unroll)) != 0;
  function().blocks[header].no_unroll = (statement_[2] & mask_of(spv::LoopControlMask::DontUnroll)) != 0;
  if (!module_.uses_subgroups()) return;
  frame_->loops.push_back(
      {frame_->label, statement_[0], function().add_block(), function().fresh(Operand::Kind::pred)});
  copy(frame_->loops.back().leaving, passes::never);
}

void Translator::close_loop() {
  const OpenLoop loop = frame_->loops.back();
  frame_->loops.pop_back();
  continue_in(loop.end);
  jump_if(loop.leaving.inverted(), block_of(loop.header));
  jump_if(frame_->returning.inverted(), block_of(loop.merge));
  leave();
}

void Translator::break_loop() {
  copy(frame_->loops.back().leaving, passes::truth);
  jump(frame_->loops.back().end);
}

void Translator::branch(Id label) {
  const BlockId target = edge_to(label);
  if (!frame_->loops.empty() && frame_->loops.back().merge == label) return break_loop();
  jump(target);
}

void Translator::leave() {
  if (!frame_->loops.empty()) {
    copy(frame_->returning, passes::truth);
    return break_loop();
  }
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
  return !frame_->loops.empty() && frame_->loops.back().header == label ? frame_->loops.back().end : block;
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

}  // namespace warpsim::isa::spirv
