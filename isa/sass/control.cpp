// Jumps, calls, convergence and block barriers.
#include "isa/abi.h"
#include "isa/lanes.h"
#include "isa/sass/forms.h"

namespace warpsim::isa::sass {
namespace {

using enum Modifier;
using enum Type;

uint32_t next_address(const Translation& t) { return t.result.cost.address + abi::instruction_bytes; }

// A first operand may be a second guard.
void take_condition(Translation& t) {
  if (t.at_predicate()) t.narrow_guard(t.predicate());
}

Operand lane_mask(Translation& t) {
  const Operand mask = t.value();
  return is_zero(mask) && mask.invert ? Operand::immediate(all_lanes) : mask;
}

// Takes the guard off the result, and gives instead whether it holds in any, or all, of the active lanes.
Operand vote_on_guard(Translation& t, Modifier quantifier) {
  const Operand guard = std::exchange(t.result.guard, Operand::always());
  const Operand verdict = t.scratch_predicate();
  t.before({Opcode::vote, {quantifier}, {b32}, {Operand::zero(), verdict}, {guard}});
  return verdict;
}

void branch(Translation& t) {
  // With .U.ANY all lanes go if any would.
  if (t.take("U") && t.take("ANY")) t.result.guard = vote_on_guard(t, any);
  const std::optional<Operand> condition = t.at_predicate() ? std::optional(t.predicate()) : std::nullopt;
  t.read({t.label()});
  if (condition) t.read({*condition});
}

// All the active lanes go together. One that fails the guard counts as diverged: the compiler tests so whether lanes
// gave different masks.
void branch_if_diverged(Translation& t) {
  const Operand mask = lane_mask(t);
  const Operand target = t.label();
  t.read({target, mask});
  if (is_true(t.result.guard)) return;
  Operand some_fail = vote_on_guard(t, all);
  some_fail.invert = true;
  t.after({Opcode::bra, {}, {}, {}, {target, some_fail}});
}

void branch_if_converged(Translation& t) {
  require(is_true(t.result.guard));
  t.before({Opcode::bra, {Modifier::div}, {}, {}, {Operand::label(next_address(t)), lane_mask(t)}});
  t.read({t.label()});
}

void read_sum(Translation& t, const Operand& offset, uint32_t origin) {
  t.read({origin == 0 ? offset : t.compute(Opcode::add, {}, u32, {offset, Operand::immediate(origin)})});
}

// The target is relative to the next instruction.
void branch_indirect(Translation& t) {
  take_condition(t);
  const Operand offset = t.value();
  read_sum(t, offset, next_address(t) + static_cast<uint32_t>(t.operands_left() == 0 ? 0 : t.value().value));
}

// The code sets the return address itself.
void call(Translation& t) {
  const bool absolute = t.take("ABS");
  require((absolute || t.take("REL")) && t.take("NOINC"));
  take_condition(t);
  if (t.peek().starts_with('`')) return t.read({t.label()});
  const Operand target = t.value();
  if (absolute) t.layout().place_callable_functions();
  read_sum(t, target, absolute ? 0 : t.label().index);
}

void return_to_caller(Translation& t) {
  const bool absolute = t.take("ABS");
  require((absolute || t.take("REL")) && t.take("NODEC"));
  take_condition(t);
  const Operand target = t.value();
  read_sum(t, target, absolute ? static_cast<uint32_t>(t.value().value) : t.label().index);
}

void set_barrier(Translation& t) {
  take_condition(t);
  t.write(t.barrier());
  t.read({t.label()});
}

void on_barrier(Translation& t) {
  take_condition(t);
  t.read({t.barrier()});
}

void synchronise_warp(Translation& t) {
  t.choose({{"EXCLUSIVE", uni}, {"COLLECTIVE", all}});
  take_condition(t);
  t.read({t.take("ALL") ? Operand::immediate(all_lanes) : lane_mask(t)});
  // A collective names the place after its ENDCOLLECTIVE, which is where it goes on anyway.
  if (t.result.has(all)) t.label();
}

void block_barrier(Translation& t) {
  t.ignore({"DEFER_BLOCKING"});
  Operand id = t.value();
  Operand threads = t.operands_left() == 0 || t.at_predicate() ? Operand::immediate(0) : t.value();
  // One register may hold both.
  if (id.is_register() && threads.is_register()) {
    threads = t.compute(Opcode::shr, {}, u32, {threads, Operand::immediate(16)});
    id = t.compute(Opcode::and_, {}, b32, {id, Operand::immediate(0xf)});
  }
  t.read({id, threads});
}

void reducing_barrier(Translation& t) {
  t.pass({popc, and_, or_});
  t.write(t.barrier_result(!t.result.has(popc)));
  block_barrier(t);
  t.read({t.predicate()});
}

void barrier_result(Translation& t) {
  Operand destination = t.value();
  const bool is_predicate = t.at_predicate();
  if (is_predicate) {
    require(is_zero(destination));
    destination = t.predicate();
    t.result.types = {pred};
  }
  t.write(destination);
  t.read({t.barrier_result(is_predicate)});
}

void sleep(Translation& t) {
  t.ignore({"WARP", "SYNCS"});
  t.read({t.value()});
}

}  // namespace

Forms control_forms() {
  return {
      {"BRA", Pipe::branch, Opcode::bra, none, branch},
      {"BRA.DIV", Pipe::branch, Opcode::bra, none, branch_if_diverged, {Modifier::div}},
      {"BRA.CONV", Pipe::branch, Opcode::bra, none, branch_if_converged},
      {"BRX", Pipe::branch, Opcode::brx, none, branch_indirect},
      {"BRXU", Pipe::branch, Opcode::brx, none, branch_indirect},
      {"CALL", Pipe::branch, Opcode::call, none, call},
      {"RET", Pipe::branch, Opcode::ret, none, return_to_caller},
      {"EXIT", Pipe::branch, Opcode::exit, none, take_condition},
      {"BSSY", Pipe::branch, Opcode::bssy, none, set_barrier},
      {"BSYNC", Pipe::branch, Opcode::bsync, none, on_barrier},
      {"BREAK", Pipe::branch, Opcode::break_, none, on_barrier},
      {"WARPSYNC", Pipe::branch, Opcode::warpsync, none, synchronise_warp},
      {"ENDCOLLECTIVE", Pipe::branch, Opcode::warpsync, none, no_operands, {complete}},
      {"YIELD", Pipe::branch, Opcode::yield, none, take_condition},
      {"NANOSLEEP", Pipe::branch, Opcode::nanosleep, none, sleep},
      {"BAR.SYNC", Pipe::branch, Opcode::bar, none, block_barrier, {Modifier::sync}},
      {"BAR.ARV", Pipe::branch, Opcode::bar, none, block_barrier, {arrive}},
      {"BAR.RED", Pipe::branch, Opcode::bar, none, reducing_barrier, {red}},
      {"B2R.RESULT", Pipe::special, Opcode::mov, b32, barrier_result},
      {"BPT.TRAP", Pipe::branch, Opcode::trap, none, drop_operands},
      {"NOP", Pipe::none, Opcode::nop, none, no_operands},
      // A profiler's event, and the marks that let a kernel overlap the one before it, which here has always finished.
      {"PMTRIG", Pipe::none, Opcode::nop, none, drop_operands},
      {"ACQBULK", Pipe::none, Opcode::nop, none, no_operands},
      {"PREEXIT", Pipe::none, Opcode::nop, none, no_operands},
  };
}

}  // namespace warpsim::isa::sass
