#include "sim/sm/timed_code.h"

#include <algorithm>
#include <span>
#include <utility>

#include "isa/abi.h"
#include "sim/config/sm_parameters.h"
#include "sim/sm/dependences.h"
#include "sim/sm/op_costs.h"

namespace warpsim::sm {
namespace {

using isa::Instruction;
using isa::Operand;
using Bundle = std::span<const Instruction>;

// The instruction at `pc` and, if it has no cost, those up to the one that has.
Bundle bundle_at(const isa::Kernel& kernel, size_t pc) {
  constexpr size_t most_helpers = 255;
  size_t last = pc;
  while (kernel.code[last].cost.issues == 0 && last + 1 < kernel.code.size() && last - pc < most_helpers) ++last;
  return Bundle(kernel.code).subspan(pc, last - pc + 1);
}

uint32_t code_line_of(const isa::Cost& cost, uint32_t issue) {
  return (cost.address + issue * isa::abi::instruction_bytes) / memory::line_bytes;
}

// As TimedOp::constant has it.
uint32_t constant_operand(Bundle bundle) {
  for (const Instruction& instruction : bundle) {
    if (instruction.opcode == isa::Opcode::ld) continue;  // Its constant operand is an address.
    for (const Operand& source : instruction.sources) {
      if (source.kind == Operand::Kind::constant) return source.index * isa::abi::bank_bytes + source.value + 1;
    }
  }
  return 0;
}

// The registers that are worth bringing into the host's cache before it issues.
std::array<uint16_t, 4> rows_of(const isa::Op& op) {
  std::vector<uint16_t> rows;
  const auto add = [&](std::span<const Operand> operands, std::span<const isa::Slot> slots) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!operands[i].is_register() || operands[i].index == Operand::hardwired) continue;
      for (uint16_t row = slots[i].index; row < slots[i].index + operands[i].width; ++row) {
        if (std::ranges::find(rows, row) == rows.end()) rows.push_back(row);
      }
    }
  };
  add(op.instruction->sources, op.sources);
  add(op.instruction->destinations, op.destinations);
  rows.resize(4, rows.empty() ? 0 : rows.front());
  return {rows[0], rows[1], rows[2], rows[3]};
}

// Follows straight-line code through the reuse cache, which holds a register for each operand position and bank.
class BankCounter {
 public:
  explicit BankCounter(const config::Config& config)
      : banks_(config[config::sm::register_banks]), reuse_(config[config::sm::reuse_cache]) {}

  void count(const Instruction& instruction, TimedOp& op) {
    if (op.unit > Unit::tensor || op.unit == Unit::xu)
      return;  // The others read their registers in idle cycles, or have none.
    std::vector<uint32_t> seen;
    for (size_t position = 0; position < instruction.sources.size(); ++position) {
      const Operand& source = instruction.sources[position];
      if (source.kind != Operand::Kind::reg || source.index == Operand::hardwired) continue;
      for (uint32_t reg = source.index; reg < source.index + source.width; ++reg) {
        uint32_t& held = held_.at(position).at(reg % banks_);
        if (std::ranges::find(seen, reg) == seen.end()) {
          ++op.reads.at(reg % banks_);
          if (held != reg + 1) ++op.reads_in_a_run.at(reg % banks_);
        }
        seen.push_back(reg);
        held = reuse_ && source.reuse ? reg + 1 : 0;
      }
    }
  }

 private:
  uint32_t banks_;
  bool reuse_;
  std::array<std::array<uint32_t, max_register_banks>, 6> held_{};  // One more than the register; 0 if none.
};

// Appends the issues that come before the one that takes effect. Together they last as long as their longest chain.
void add_fillers(const Instruction& instruction, TimedOp& last, const config::Config& config,
                 std::vector<TimedOp>& ops) {
  const isa::Cost& cost = instruction.cost;
  const unsigned fillers = cost.issues - 1U;
  const TimedOp slow = cost_of(instruction, isa::Pipe::xu, config);
  const TimedOp usual = last.variable ? cost_of(instruction, isa::Pipe::alu, config) : last;
  const unsigned slow_fillers = std::min<unsigned>(cost.xu_issues, fillers);
  const unsigned chain = std::max<unsigned>(cost.depth, 1) - 1;
  const unsigned slow_in_chain = std::min(slow_fillers, chain);
  const uint64_t duration = uint64_t{slow_in_chain} * slow.latency + uint64_t{chain - slow_in_chain} * usual.latency;
  for (unsigned i = 0; i < fillers; ++i) {
    const TimedOp& model = i < slow_fillers ? slow : usual;
    TimedOp filler{.pc = last.pc, .interval = model.interval, .kind = TimedOp::Kind::filler, .unit = model.unit};
    filler.code_line = code_line_of(cost, i);
    filler.gap = std::clamp<uint64_t>(duration * (i + 1) / fillers - duration * i / fillers, 1, UINT16_MAX);
    if (i == 0) filler.waits = std::exchange(last.waits, {});
    ops.push_back(filler);
  }
}

// Whether the kernel is machine code whose stall counts are right for this GPU.
bool follows_stall_counts(const isa::Kernel& kernel, const config::Config& config) {
  const auto has_count = [](const Instruction& each) { return each.cost.control || each.cost.issues == 0; };
  return std::ranges::all_of(kernel.code, has_count) && has_compiler_latencies(config);
}

}  // namespace

TimedCode::TimedCode(const exec::LoadedKernel& loaded, const config::Config& config) {
  const isa::Kernel& kernel = loaded.kernel;
  const bool stall_counts_apply = follows_stall_counts(kernel, config);

  std::vector<TimedOp> costs;
  BankCounter banks(config);
  for (const Instruction& instruction : kernel.code) {
    costs.push_back(cost_of(instruction, isa::pipe_of(instruction), config));
    if (instruction.cost.issues != 0) banks.count(instruction, costs.back());
  }
  const Dependences dependences(kernel, costs, stall_counts_apply);
  tokens_ = dependences.tokens() + copy_tokens;

  std::vector<size_t> firsts;
  for (size_t pc = 0; pc < kernel.code.size(); ++pc) {
    const Bundle bundle = bundle_at(kernel, pc);
    const Instruction& instruction = bundle.back();
    const isa::Cost& cost = instruction.cost;
    TimedOp op = costs[pc + bundle.size() - 1];
    op.helpers = bundle.size() - 1;
    op.pc = pc + op.helpers;
    op.code_line = code_line_of(cost, std::max<uint32_t>(cost.issues, 1) - 1);
    op.constant = constant_operand(bundle);
    op.rows = rows_of(loaded.decoded.ops[op.pc]);
    op.waits = {dependences.waits(bundle), overflow_};
    op.results = {dependences.results(bundle), overflow_};
    op.sources = Dependences::sources(instruction);
    if (stall_counts_apply && cost.control) {
      // A warp that yields cannot issue in the next cycle.
      op.gap = std::max<uint16_t>(cost.control->stall, cost.control->yield ? 2 : 1);
      op.variable = true;  // Only counters wait for it.
    } else if (op.kind == TimedOp::Kind::arithmetic && !instruction.destinations.empty() &&
               instruction.destinations.front().is_predicate()) {
      op.latency += config[config::sm::predicate_latency];
    }
    code_lines_ = std::max(code_lines_, op.code_line + 1);

    firsts.push_back(ops_.size());
    if (cost.issues > 1) add_fillers(instruction, op, config, ops_);
    ops_.push_back(op);
  }

  // Running past the end is a fault, which the executor reports.
  firsts.push_back(ops_.size());
  ops_.push_back({.pc = static_cast<uint32_t>(kernel.code.size()), .kind = TimedOp::Kind::control});
  link(firsts);
}

// Once `ops_` has stopped growing. `firsts` has the position there of each instruction's first issue.
void TimedCode::link(const std::vector<size_t>& firsts) {
  for (TimedOp& op : ops_) {
    op.has_waits = !op.waits.empty() || op.kind == TimedOp::Kind::copy_wait;
    op.raises = !is_queue(op.unit) && (!op.results.empty() || op.sources != unwatched);
  }
  for (const size_t first : firsts) entries_.push_back(&ops_[first]);
  for (TimedOp& op : std::span(ops_).first(ops_.size() - 1)) {
    op.next = op.kind == TimedOp::Kind::filler ? &op + 1 : entries_[op.pc + 1];
  }
}

}  // namespace warpsim::sm
