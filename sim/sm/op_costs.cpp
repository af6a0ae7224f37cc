#include "sim/sm/op_costs.h"

#include <algorithm>
#include <cmath>

#include "isa/lanes.h"
#include "isa/types.h"
#include "sim/config/sm_parameters.h"

namespace warpsim::sm {
namespace {

using isa::Instruction;
using isa::Modifier;
using isa::Opcode;
using Kind = TimedOp::Kind;

unsigned registers_in(const std::vector<isa::Operand>& operands) {
  unsigned registers = 0;
  for (const isa::Operand& operand : operands) {
    if (operand.kind == isa::Operand::Kind::reg && operand.index != isa::Operand::hardwired) registers += operand.width;
  }
  return registers;
}

bool jumps_through_register(const Instruction& instruction) {
  return instruction.opcode == Opcode::ret || instruction.opcode == Opcode::brx ||
         (instruction.opcode == Opcode::call && instruction.sources[0].is_register());
}

void use(TimedOp& op, Unit unit, const config::PipeParameters& pipe, const config::Config& config) {
  op.unit = unit;
  op.latency = config[pipe.latency];
  op.interval = config[pipe.interval];
}

// The work follows from the operands: A holds m * k elements, and n is 8 in every shape.
void use_tensor(TimedOp& op, const Instruction& instruction, const config::Config& config) {
  const double words_of_a = instruction.sources.empty() ? 1 : instruction.sources[0].width * isa::warp_size;
  const double cycles = instruction.type() == isa::Type::f64 ? words_of_a / 2 * 8 / config[config::tensor::fp64_rate]
                                                             : words_of_a * 2 * 8 / config[config::tensor::rate];
  op.unit = Unit::tensor;
  op.interval = static_cast<uint16_t>(std::clamp<double>(std::ceil(cycles), 1, UINT16_MAX));
  op.latency = op.interval + config[config::tensor::latency];
}

void use_load_store(TimedOp& op, const Instruction& instruction) {
  const bool addressed = instruction.opcode >= Opcode::ld && instruction.opcode <= Opcode::prefetch;
  const bool on_chip = instruction.opcode == Opcode::ldmatrix || instruction.opcode == Opcode::stmatrix ||
                       instruction.opcode == Opcode::mbarrier ||
                       (instruction.has(Modifier::shared) && instruction.opcode != Opcode::cp_async);
  op.kind = addressed ? Kind::memory : Kind::shuffle;
  op.unit = addressed && !on_chip ? Unit::global_queue : Unit::short_queue;
  op.bypass = instruction.modifiers.has_any({Modifier::volatile_, Modifier::cg, Modifier::gpu, Modifier::sys});
  op.floating = isa::is_float(instruction.type());
  op.streaming = instruction.modifiers.has_any({Modifier::cs, Modifier::lu});
}

void use_pipe(TimedOp& op, const Instruction& instruction, isa::Pipe pipe, const config::Config& config) {
  switch (pipe) {
    case isa::Pipe::alu:
      return use(op, Unit::alu, config::alu, config);
    case isa::Pipe::fma:
      return use(op, config[config::fma_lite] ? Unit::fma : Unit::imad, config::fma, config);
    case isa::Pipe::imad:
      use(op, Unit::imad, config::fma, config);
      if (instruction.modifiers.has_any({Modifier::wide, Modifier::hi})) {
        op.interval *= 2;  // A pass for each word.
        op.latency += config[config::sm::wide_latency];
        op.blocking = config[config::sm::wide_dispatch] - 1;
      }
      return;
    case isa::Pipe::fp16:
      return use(op, Unit::fp16, config::fp16, config);
    case isa::Pipe::fp64:
      return use(op, Unit::fp64, config::fp64, config);
    case isa::Pipe::xu:
      return use(op, Unit::xu, config::xu, config);
    case isa::Pipe::tensor:
      return use_tensor(op, instruction, config);
    case isa::Pipe::uniform:
      return use(op, Unit::uniform, config::uniform, config);
    case isa::Pipe::branch:
      op.unit = Unit::branch;
      op.interval = config[config::branch::interval];
      op.latency = op.gap = config[config::branch::latency];
      if (jumps_through_register(instruction)) op.interval = config[config::branch::indirect_interval];
      return;
    case isa::Pipe::special:
      op.kind = instruction.destinations.empty() || !instruction.destinations[0].is_uniform() ? Kind::special
                                                                                              : Kind::uniform_special;
      op.unit = Unit::short_queue;
      return;
    case isa::Pipe::constant:
      op.kind = Kind::memory;
      op.unit = Unit::short_queue;
      return;
    case isa::Pipe::lsu:
      return use_load_store(op, instruction);
    case isa::Pipe::tex:
      op.kind = Kind::memory;
      op.unit = Unit::texture_queue;
      op.image = !instruction.has(Modifier::d1) || std::ranges::count(instruction.types, isa::Type::s32) == 0;
      return;
    case isa::Pipe::none:
      op.latency = 1;
      return;
  }
}

// Some operations do more than their pipe says.
void classify(TimedOp& op, const Instruction& instruction) {
  const auto unqueued = [&](Kind kind) {
    op.kind = kind;
    if (is_queue(op.unit)) op.unit = Unit::none;
  };
  switch (instruction.opcode) {
    case Opcode::bra:
    case Opcode::brx:
    case Opcode::call:
    case Opcode::ret:
      return unqueued(Kind::branch);
    case Opcode::cp_async:
      op.kind = Kind::copy;
      return;
    case Opcode::cp_bulk:
      op.kind = Kind::bulk_copy;
      op.unit = Unit::short_queue;
      return;
    case Opcode::mbarrier:
      if (instruction.has(Modifier::test) && is_queue(op.unit)) op.kind = Kind::barrier_test;
      if (op.kind == Kind::arithmetic) op.kind = Kind::control;
      return;
    case Opcode::cp_commit:
      return unqueued(Kind::copy_commit);
    case Opcode::cp_wait:
      op.latency = std::min<uint64_t>(instruction.sources[0].value, copy_tokens - 1);
      return unqueued(Kind::copy_wait);
    case Opcode::fence:
    case Opcode::syscall:
      op.kind = Kind::fence;
      op.unit = Unit::global_queue;
      return;
    case Opcode::nop:
      return unqueued(Kind::arithmetic);
    default:  // isa::Opcode's last two groups are memory, from `ld`, and control, from `bra`.
      if (instruction.opcode >= Opcode::bra) return unqueued(Kind::control);
      if (instruction.opcode >= Opcode::ld && op.kind == Kind::arithmetic) op.kind = Kind::control;
  }
}

}  // namespace

TimedOp cost_of(const Instruction& instruction, isa::Pipe pipe, const config::Config& config) {
  TimedOp op;
  use_pipe(op, instruction, pipe, config);
  classify(op, instruction);
  op.jump =
      config[config::branch::taken] + (jumps_through_register(instruction) ? config[config::branch::indirect] : 0);
  if (is_queue(op.unit)) {
    const unsigned read = registers_in(instruction.sources);
    op.interval = std::max(read, 1U);
    const double lost = registers_in(instruction.destinations) * config[config::sm::result_dispatch] +
                        (op.unit == Unit::short_queue ? 0 : read) * config[config::sm::address_dispatch];
    op.borrowed = memory::to_ticks(std::min<double>(lost, UINT8_MAX));  // So that its ticks fit.
  }
  // Hardware adds one for each of the lanes on a word, all at once.
  op.counts_lanes = instruction.opcode == Opcode::atom && instruction.has(Modifier::add) &&
                    isa::is_integer(instruction.type()) && instruction.sources[3] == isa::Operand::immediate(1);
  op.variable = op.unit == Unit::xu || is_queue(op.unit);
  op.returns = std::ranges::any_of(
      instruction.destinations, [](const isa::Operand& operand) { return operand.index != isa::Operand::hardwired; });
  return op;
}

bool has_compiler_latencies(const config::Config& config) {
  static const config::Config& assumed = *new config::Config(config::Config::load("h100"));  // Used during exit too.
  const auto same = [&](const auto&... parameter) { return ((config[parameter] == assumed[parameter]) && ...); };
  return same(config::alu.latency, config::fma.latency, config::fp16.latency, config::fp64.latency,
              config::uniform.latency, config::tensor::latency, config::sm::predicate_latency, config::sm::wide_latency,
              config::branch::latency, config::alu.interval, config::fma.interval, config::fp16.interval,
              config::fp64.interval, config::uniform.interval, config::tensor::rate, config::tensor::fp64_rate);
}

}  // namespace warpsim::sm
