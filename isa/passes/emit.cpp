// Laying out blocks, and writing their nodes as instructions.
#include "isa/passes/emit.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "isa/abi.h"
#include "isa/passes/cost.h"
#include "isa/passes/registers.h"
#include "isa/passes/traits.h"
#include "isa/passes/tune.h"

namespace warpsim::isa::passes {
namespace {

struct TableEntry {
  uint32_t offset;  // In the kernel bank.
  uint32_t target;  // A block, until its function is complete; then an index into the code.
};

// For a field of an instruction. It is signed, and zero is not the zero register.
void make_number(Operand& field) {
  const bool is_number = field.kind == Operand::Kind::immediate || field == Operand::zero();
  if (is_number) field = Operand::immediate(static_cast<int64_t>(static_cast<int32_t>(field.value)));
}

class Emitter {
 public:
  Emitter(const Function& function, std::vector<Instruction>& code)
      : function_(function), code_(code), starts_(function.blocks.size()) {
    for (BlockId id = 0; id < function.blocks.size(); ++id) passed_over_.push_back(is_passed_over(id));
  }

  // Calls are left with the callee's number as their label.
  std::vector<TableEntry> run() {
    std::vector<BlockId> layout;
    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
      if (!passed_over_[id]) layout.push_back(id);
    }
    source_ = function_.blocks[0].nodes.front()->source;
    open_frame();
    for (size_t place = 0; place < layout.size(); ++place) {
      const Block& block = function_.blocks[layout[place]];
      starts_[layout[place]] = block_start_ = size();
      for (const Node* node : block.nodes) write(*node);
      if (block.end().opcode == Opcode::bra) write_branches(block, place + 1 < layout.size() ? layout[place + 1] : 0);
      if (block.end().opcode == Opcode::brx) note_table(block);
    }
    for (const uint32_t jump : jumps_) code_[jump].sources[0].index = starts_[code_[jump].sources[0].index];
    for (const auto& [tag, meeting] : meetings_) code_[meeting.first].sources = {Operand::label(meeting.second)};
    for (TableEntry& entry : tables_) entry.target = starts_[entry.target];
    return std::move(tables_);
  }

 private:
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(code_.size()); }

  [[nodiscard]] Operand operand_of(const Arg& arg) const {
    const ValueInfo& info = function_[arg[0]];
    Operand operand{.kind = info.kind, .width = arg.width, .index = info.index, .value = info.bits};
    if (std::ranges::count(arg.words(), zero) == arg.width) operand = Operand::zero(arg.width);
    if (operand.kind == Operand::Kind::immediate && arg.width == 2) {
      operand.value |= uint64_t{function_[arg[1]].bits} << 32;
    }
    operand.negate = arg.negate;
    operand.absolute = arg.absolute;
    operand.invert = arg.invert;
    if (arg.high_half) operand.half = Operand::Half::high;
    return operand;
  }

  [[nodiscard]] bool does_nothing(const Node& node) const {
    if (node.opcode == Opcode::nop) return !node.destinations.empty();
    return node.opcode == Opcode::mov && node.sources[0].plain() &&
           (node.sources[0][0] == undefined || operand_of(node.sources[0]) == operand_of(node.result()));
  }

  // A block that only jumps or exits is left out, and its predecessors do so themselves.
  [[nodiscard]] bool is_passed_over(BlockId id) const {
    const Block& block = function_.blocks[id];
    const auto needs_address = [&](BlockId from) {
      return from >= id || function_.blocks[from].end().opcode == Opcode::brx;
    };
    const bool goes_one_way = block.end().opcode == Opcode::bra && !block.conditional();
    return id != 0 && (goes_one_way || block.only_exits()) && std::ranges::none_of(block.predecessors, needs_address) &&
           std::all_of(block.nodes.begin(), block.nodes.end() - 1,
                       [&](const Node* node) { return does_nothing(*node); });
  }

  [[nodiscard]] BlockId destination_of(BlockId id) const {
    while (passed_over_[id] && !function_.blocks[id].only_exits()) id = function_.blocks[id].successors[0];
    return id;
  }

  Instruction& add(Opcode opcode, std::vector<Operand> destinations = {}, std::vector<Operand> sources = {}) {
    return code_.emplace_back(Instruction{
        .opcode = opcode, .destinations = std::move(destinations), .sources = std::move(sources), .source = source_});
  }

  void move_stack(const Operand& from, int64_t bytes) {
    const Operand amount = Operand::immediate(static_cast<uint32_t>(bytes));
    if (bytes != 0) add(Opcode::add, {stack_}, {from, amount}).types = {Type::s32};
  }

  Instruction& access_word(Opcode opcode, Modifier space, std::vector<Operand> to, std::vector<Operand> from) {
    Instruction& access = add(opcode, std::move(to), std::move(from));
    access.modifiers = {space};
    access.types = {Type::b32};
    return access;
  }

  [[nodiscard]] int64_t frame_size() const {
    return static_cast<int64_t>(align_up(function_.frame_bytes, stack_alignment));
  }

  void open_frame() {
    if (function_.kernel) {
      const Operand top = Operand::constant(abi::launch_bank, abi::stack_top);
      access_word(Opcode::ld, Modifier::const_, {stack_}, {Operand::zero(), Operand::zero(), top});
    }
    move_stack(stack_, -frame_size());
  }

  void write(const Node& node) {
    source_ = node.source;
    if (does_nothing(node) || node.opcode == Opcode::bra || joins_previous_zero(node)) return;
    if (node.opcode == Opcode::call) return write_call(node);
    if (node.opcode == Opcode::ret) move_stack(stack_, frame_size());
    if (node.joint_members != undefined) add_free_wait(Modifier::all, {operand_of(node.joint_members)});
    write_operation(node);
    if (node.joint_members != undefined) add_free_wait(Modifier::complete, {});
  }

  // One instruction clears a pair of registers.
  bool joins_previous_zero(const Node& node) {
    if (!node.is_copy() || node.sources[0] != zero || node.free || size() == block_start_) return false;
    Instruction& previous = code_.back();
    const Operand mine = operand_of(node.result());
    if (mine.kind != Operand::Kind::reg || previous.opcode != Opcode::mov || previous.guard != Operand::always() ||
        previous.sources[0] != Operand::zero() || previous.destinations[0] != Operand::reg(mine.index ^ 1)) {
      return false;
    }
    previous.destinations = {Operand::reg(mine.index & ~1U, 2)};
    previous.sources = {Operand::zero(2)};
    previous.types = {Type::b64};
    return true;
  }

  void add_free_wait(Modifier kind, std::vector<Operand> sources) {
    Instruction& wait = add(Opcode::warpsync, {}, std::move(sources));
    wait.modifiers = {kind};
    wait.cost.issues = 0;
  }

  void write_operation(const Node& node) {
    Instruction& instruction = add(node.opcode);
    instruction.modifiers = node.modifiers;
    instruction.types = node.types;
    instruction.guard = operand_of(node.guard);
    instruction.cost = cost_of(function_, node);
    instruction.cost.control = node.control;
    if (node.opcode == Opcode::syscall) return;
    for (const Arg& arg : node.destinations) instruction.destinations.push_back(operand_of(arg));
    for (const Arg& arg : node.sources) instruction.sources.push_back(operand_of(arg));

    if (has_address(node)) make_number(instruction.sources[2]);
    if (node.has(Modifier::sp)) make_number(instruction.sources[4]);
    if (node.opcode == Opcode::lop3) make_number(instruction.sources[3]);
    if (node.opcode == Opcode::cp_async) make_number(instruction.sources[3]);
    if (node.opcode == Opcode::s2r) instruction.modifiers = {};
    if (node.opcode == Opcode::bssy) meetings_[node.sources[0][0]].first = size() - 1;
    if (node.opcode == Opcode::bsync) meetings_[node.sources[1][0]].second = size();
    if (node.opcode == Opcode::bsync || node.opcode == Opcode::ret || node.opcode == Opcode::brx) {
      instruction.sources.resize(1);
    }
  }

  // A function that has allocated below its frame moves the stack pointer there for the length of the call.
  void write_call(const Node& node) {
    const bool moves_stack = node.sources[1][0] != undefined;
    const Operand top = operand_of(node.sources[1]);
    const Operand none = Operand::zero();
    if (moves_stack) {
      const Operand below = Operand::immediate(-stack_alignment);
      access_word(Opcode::st, Modifier::local, {}, {top, none, below, stack_});
      move_stack(top, -int64_t{stack_alignment});
    }
    // The hardware takes a second instruction to set the return address.
    add(Opcode::call, {Operand::reg(return_address_register, 2)}, {operand_of(node.sources[0])}).cost.issues = 2;
    if (moves_stack) access_word(Opcode::ld, Modifier::local, {stack_}, {stack_, none, Operand::immediate(0)});
  }

  void write_jump(BlockId target, const Operand& guard) {
    if (function_.blocks[target].only_exits()) {
      add(Opcode::exit).guard = guard;
    } else {
      jumps_.push_back(size());
      add(Opcode::bra, {}, {Operand::label(target)}).guard = guard;
    }
  }

  void write_branches(const Block& block, BlockId next) {
    BlockId otherwise = destination_of(block.successors.back());
    if (block.conditional()) {
      BlockId taken = destination_of(block.successors[0]);
      const bool turn = taken == next || (otherwise != next && otherwise < taken);
      if (turn) std::swap(taken, otherwise);
      write_jump(taken, operand_of(block.end().sources[0].inverted(turn)));
    }
    if (otherwise != next) write_jump(otherwise, Operand::always());
  }

  void note_table(const Block& block) {
    uint32_t offset = function_[block.end().sources[1][0]].bits;
    for (const BlockId target : block.successors) tables_.push_back({std::exchange(offset, offset + 4), target});
  }

  const Function& function_;
  std::vector<Instruction>& code_;
  const Operand stack_ = Operand::reg(abi::stack_pointer);
  SourceLine source_;
  uint32_t block_start_ = 0;
  std::vector<uint32_t> starts_;   // By block.
  std::vector<bool> passed_over_;  // By block.
  std::vector<uint32_t> jumps_;
  std::map<Value, std::pair<uint32_t, uint32_t>> meetings_;  // By tag: the bssy, and what follows the bsync.
  std::vector<TableEntry> tables_;
};

}  // namespace

std::vector<uint32_t> emit(const std::deque<Function>& functions, Kernel& kernel) {
  std::vector<uint32_t> entries;
  std::vector<TableEntry> tables;
  for (const Function& function : functions) {
    entries.push_back(static_cast<uint32_t>(kernel.code.size()));
    std::ranges::copy(Emitter(function, kernel.code).run(), std::back_inserter(tables));
  }
  balance_pipes(kernel.code);
  mark_reuse(kernel.code);
  uint32_t address = 0;
  for (Instruction& instruction : kernel.code) {
    instruction.cost.address = std::exchange(address, address + instruction.cost.issues * abi::instruction_bytes);
    if (instruction.opcode == Opcode::call && instruction.sources[0].kind == Operand::Kind::label) {
      instruction.sources[0].index = entries[instruction.sources[0].index];
    }
  }
  for (const auto& [offset, target] : tables) {
    std::memcpy(&kernel.kernel_bank.at(offset), &kernel.code[target].cost.address, sizeof(uint32_t));
  }
  return entries;
}

}  // namespace warpsim::isa::passes
