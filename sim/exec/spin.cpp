#include "sim/exec/spin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <set>
#include <vector>

#include "isa/clock.h"
#include "sim/exec/core.h"

namespace warpsim::exec {
namespace {

// What a block does while it gets nowhere.
struct Spin {
  bool polls = false;                     // It reads global memory, so others could end it.
  std::vector<std::set<uint32_t>> loops;  // For each warp: the instructions at which it reads memory or jumps back.
};

void add_rows(const std::vector<isa::Operand>& operands, std::span<const isa::Slot> slots, std::set<unsigned>& rows) {
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].is_register() || operands[i].index == isa::Operand::hardwired) continue;
    for (unsigned word = 0; word < operands[i].width; ++word) rows.insert(slots[i].index + word);
  }
}

// Memory and control come last among the opcodes.
bool reaches_outside_registers(const isa::Instruction& instruction) { return instruction.opcode >= isa::Opcode::ld; }

// The rows that these instructions write, and whose values reach nothing but one another.
std::set<unsigned> idle_rows(const std::set<const isa::Op*>& ops) {
  std::set<unsigned> written;
  std::set<unsigned> needed;
  for (size_t known = SIZE_MAX; std::exchange(known, needed.size()) != needed.size();) {
    for (const isa::Op* const op : ops) {
      const isa::Instruction& instruction = *op->instruction;
      std::set<unsigned> results;
      add_rows(instruction.destinations, op->destinations, results);
      written.insert(results.begin(), results.end());
      const auto is_real_predicate = [](const isa::Operand& operand) {
        return operand.is_predicate() && operand.index != isa::Operand::hardwired;
      };
      if (reaches_outside_registers(instruction) || results.empty() ||
          std::ranges::any_of(instruction.destinations, is_real_predicate) ||
          std::ranges::find_first_of(results, needed) != results.end()) {
        add_rows(instruction.sources, op->sources, needed);
      }
    }
  }
  std::erase_if(written, [&](unsigned row) { return needed.contains(row); });
  return written;
}

// Runs a copy of a block, and leaves no trace in global memory.
class Rehearsal final : Observer {
 public:
  Rehearsal(const Block& original, bool may_poll)
      : core_(original.warps().front().core(), observers_),
        block_(core_.start_copy(original)),
        earlier_(core_.start_copy(original)),
        may_poll_(may_poll) {}

  // Brent's search for a cycle, over rounds in which each warp goes once round its loop.
  std::optional<Spin> find_spin(uint64_t instructions) try {
    left_ = instructions;
    for (uint64_t rounds = 1;; rounds *= 2) {
      earlier_.copy_state(block_);
      executed_.clear();
      analysed_ = 0;
      spin_ = {.loops = std::vector<std::set<uint32_t>>(block_.warps().size())};
      for (uint64_t round = 0; round < rounds; ++round) {
        for (Warp& warp : block_.warps()) run_to_loop_end(warp);
        if (has_come_back()) return spin_;
      }
    }
  } catch (const GettingSomewhere&) {
    return std::nullopt;
  } catch (const Fault&) {
    return std::nullopt;  // The run itself will come to it.
  }

 private:
  struct GettingSomewhere {};
  struct Saved {
    std::byte* place;
    uint8_t size;
    std::array<std::byte, 16> bytes;
  };

  void run_to_loop_end(Warp& warp) {
    while (warp.status == Warp::Status::running) {
      const uint32_t pc = warp.pc;
      const isa::Instruction& instruction = *warp.ops[pc].instruction;
      if (left_-- == 0 || isa::reads_clock(instruction)) throw GettingSomewhere{};
      executed_.insert(&warp.ops[pc]);
      core_.step_observed(warp);
      if (warp.pc > pc) continue;
      if (instruction.opcode == isa::Opcode::bra) spin_.loops[warp.index()].insert(pc);
      return;
    }
  }

  // A register on which no branch, address or stored value depends, such as a count of tries, is no sign of progress.
  bool has_come_back() {
    if (executed_.size() != analysed_) counters_ = idle_rows(executed_);
    analysed_ = executed_.size();
    // An instruction that is yet to come may need them, so their earlier values are put back.
    std::vector<std::pair<isa::Row*, isa::Row>> hidden;
    for (uint32_t warp = 0; warp < block_.warps().size(); ++warp) {
      for (const unsigned row : counters_) {
        isa::Row* const place = earlier_.registers(warp) + row;
        hidden.emplace_back(place, std::exchange(*place, block_.registers(warp)[row]));
      }
    }
    const bool same = block_.same_state(earlier_);
    for (const auto& [place, value] : hidden) *place = value;
    return same;
  }

  void before(const Execution& execution) override {
    using enum isa::Opcode;
    const isa::Opcode opcode = execution.op.instruction->opcode;
    if (execution.lanes == 0) return;
    if (opcode == syscall || opcode == exit) throw GettingSomewhere{};
    if (opcode == tex || opcode == tld4) poll();
  }

  void access(const Execution& execution, const isa::Footprint& footprint, isa::Place place) override {
    const bool common = footprint.space == Space::global || footprint.space == Space::shared;
    if (common && footprint.kind != isa::Footprint::Kind::store)
      spin_.loops[execution.warp.index()].insert(execution.pc);
    if (footprint.space != Space::global) return;
    poll();
    if (footprint.kind == isa::Footprint::Kind::load) return;
    isa::for_each_bit(footprint.lanes, [&](unsigned lane) {
      Saved& saved = saved_.emplace_back(Saved{place.memory + footprint.offset(lane), footprint.bytes});
      std::memcpy(saved.bytes.data(), saved.place, saved.size);
    });
  }

  void after(const Execution& /*execution*/) override {
    if (undo_writes()) throw GettingSomewhere{};
  }
  void faulted(const Warp& /*warp*/, uint32_t /*pc*/, const Fault& /*fault*/) override { undo_writes(); }

  void poll() {
    if (!may_poll_) throw GettingSomewhere{};
    spin_.polls = true;
  }

  // Says whether they changed anything.
  bool undo_writes() {
    bool changed = false;
    for (; !saved_.empty(); saved_.pop_back()) {
      const auto& [place, size, bytes] = saved_.back();
      changed |= std::memcmp(place, bytes.data(), size) != 0;
      std::memcpy(place, bytes.data(), size);
    }
    return changed;
  }

  const Observers observers_{this};
  Core core_;
  Block& block_;
  Block& earlier_;
  bool may_poll_;
  uint64_t left_ = 0;
  size_t analysed_ = 0;  // How many had been executed when `counters_` were found.
  std::set<unsigned> counters_;
  Spin spin_;
  std::vector<Saved> saved_;
  std::set<const isa::Op*> executed_;  // Since `earlier_`.
};

bool is_spinning(const Spin& spin) { return !std::ranges::all_of(spin.loops, &std::set<uint32_t>::empty); }

std::string loop_text(const isa::Kernel& kernel, const std::set<uint32_t>& loop) {
  std::vector<std::string> places;
  for (const uint32_t pc : loop) {
    std::string place = place_of(kernel, kernel.code[pc]);
    if (std::ranges::find(places, place) == places.end()) places.push_back(std::move(place));
  }
  return fmt::format("spinning at {}", fmt::join(places, ", "));
}

// Lanes that are parked behind a loop are often the ones that it waits for.
std::string parked_text(const isa::Kernel& kernel, const Warp& warp, const std::set<uint32_t>& loop) {
  const auto in_loop = [&](uint32_t pc) { return pc <= *loop.rbegin(); };
  std::string text;
  for (const Warp::Path& path : warp.parked()) {
    if (in_loop(path.pc)) continue;
    text += fmt::format("; {} held at {}", numbered("lane", path.lanes), place_of(kernel, kernel.code[path.pc]));
  }
  return text;
}

Fault stuck(const Block& block, const Spin& spin, size_t live_blocks) {
  const isa::Kernel& kernel = block.launch().kernel();
  std::string lines = warp_lines(block, [&](const Warp& warp) {
    const std::set<uint32_t>& loop = spin.loops[warp.index()];
    return loop.empty() ? whereabouts(warp) : loop_text(kernel, loop) + parked_text(kernel, warp, loop);
  });
  const uint64_t blocks = block.launch().request().grid.count();
  if (spin.polls && blocks > 1) {
    lines += fmt::format("\n  No block that is running can go on: {} in all, of a grid of {}.", live_blocks, blocks);
  }
  const auto first = std::ranges::find_if_not(spin.loops, &std::set<uint32_t>::empty);
  const uint32_t pc = *first->begin();
  Fault fault = fault_in(
      block, kernel.code[pc], Fault::Kind::stuck, "this loop spins for ever, and nothing changes", lines,
      spin.polls ? "Make sure that what it waits for is written, and by a block that is running. Blocks may wait for "
                   "one another only if they all fit on the GPU at once."
                 : "Look at the loop's condition. A flag that is not volatile or atomic is read just once, before it.");
  notify(block.warps().front().core().observers(), &Observer::halted, block, fault);
  return fault;
}

}  // namespace

void SpinWatch::look(std::span<Core* const> cores, uint64_t work, bool alone) {
  const uint64_t interval = std::clamp(work / 2, least_interval, 32 * least_interval);
  next_look_ = work + interval;
  const uint64_t suspected = std::exchange(suspects_, 0);
  const std::vector<const Block*> blocks = live_blocks(cores);
  if (blocks.empty()) return;
  const Environment& environment = cores.front()->environment();
  alone = alone && !(environment.host_may_act && environment.host_may_act());

  std::optional<std::pair<const Block*, Spin>> first;
  uint64_t digest = 1;
  for (const Block* block : blocks) {
    std::optional<Spin> spin = Rehearsal(*block, alone).find_spin(interval / 512);
    if (!spin) return;
    digest = std::rotl(digest, 5) ^ block->index() ^ block->launch().grid_id() << 32U;
    if (!is_spinning(*spin)) continue;
    if (!spin->polls) throw stuck(*block, *spin, blocks.size());
    if (!first) first.emplace(block, *std::move(spin));
  }
  if (!first) return;
  // A block may have been on its way to an SM, so the same ones must be found spinning twice.
  suspects_ = digest | 1U;
  if (suspects_ == suspected) throw stuck(*first->first, first->second, blocks.size());
  next_look_ = work + least_interval / 8;
}

}  // namespace warpsim::exec
