// The messages of faults and deadlocks.
#include "sim/exec/fault.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/core/demangle.hpp>

#include "isa/abi.h"
#include "sim/exec/core.h"

namespace warpsim::exec {
namespace {

using Wait = Warp::Path::Wait;

bool has_line(const isa::Kernel& kernel, const isa::Instruction& instruction) {
  return instruction.source.line != 0 && instruction.source.file < kernel.files.size();
}

std::string place_of(const isa::Kernel& kernel, const isa::Instruction& instruction) {
  if (!has_line(kernel, instruction)) return fmt::format("code address {:#x}", instruction.cost.address);
  return fmt::format("{}:{}", kernel.files[instruction.source.file], instruction.source.line);
}

Fault make_fault(Fault::Kind kind, const Block& block, const isa::Instruction& instruction, std::string_view what,
                 std::string_view rest) {
  const isa::Kernel& kernel = block.launch().kernel();
  std::string label(name_of(kind));
  std::ranges::replace(label, '_', ' ');
  const std::string& name = kernel.signature.name;
  Fault fault(kind,
              fmt::format("{}: {}: {}\n  in kernel {}, block {}{}{}", place_of(kernel, instruction), label, what,
                          demangled(name), text_of(block.position()), rest,
                          has_line(kernel, instruction) ? "" : "\n  Compile with -lineinfo to see the source line."));
  fault.kernel = name;
  fault.block = block.position();
  if (has_line(kernel, instruction)) {
    fault.file = kernel.files[instruction.source.file];
    fault.line = instruction.source.line;
  }
  return fault;
}

// The instruction that made lanes wait, given where they will go on.
const isa::Instruction& cause(const Warp& warp, uint32_t pc) { return *warp.ops[pc - 1].instruction; }

// In machine code a service is a function of the driver's, with no source. Its fault is charged to the lane's call.
const isa::Instruction& culprit(const Warp& warp, const isa::Op& op, unsigned lane) {
  const isa::Instruction& instruction = *op.instruction;
  const std::vector<isa::Instruction>& code = warp.block().launch().kernel().code;
  if (instruction.opcode != isa::Opcode::syscall || instruction.source.line != 0 || &instruction == &code.back()) {
    return instruction;
  }
  const isa::Op& next = *std::next(&op);
  if (next.instruction->opcode != isa::Opcode::ret) return instruction;
  const uint32_t return_address = warp.registers.row(next.sources[0])->lane[lane];
  const auto call = std::ranges::find(code, return_address - isa::abi::instruction_bytes,
                                      [](const isa::Instruction& each) { return each.cost.address; });
  return call != code.end() ? *call : instruction;
}

std::string barrier_wait(const Block& block, const Warp& warp) {
  for (size_t id = 0; id < block.barriers().size(); ++id) {
    const Block::Barrier& barrier = block.barriers()[id];
    if ((barrier.waiting >> warp.index() & 1U) == 0) continue;
    if (barrier.expected == 0)
      return fmt::format("barrier {}, for {}", id, numbered("warp", block.live_warps() & ~barrier.arrived));
    return fmt::format("barrier {}, which has {} of its {} threads", id, barrier.arrivals * isa::warp_size,
                       barrier.expected * isa::warp_size);
  }
  return "a barrier";
}

bool is_waiting(const Warp& warp) {
  return warp.status == Warp::Status::at_barrier || warp.status == Warp::Status::stuck;
}

bool is_deadlocked(const Block& block) {
  return block.live_warps() != 0 && std::ranges::all_of(block.warps(), [](const Warp& warp) {
           return is_waiting(warp) || warp.status == Warp::Status::exited;
         });
}

template <class Test>
const Block* first_block(std::span<Core* const> cores, Test test) {
  const auto order = [](const Block& block) { return std::pair(block.launch().grid_id(), block.index()); };
  const Block* first = nullptr;
  for (const Core* core : cores) {
    for (const std::unique_ptr<Block>& block : core->blocks()) {
      if (test(*block) && (first == nullptr || order(*block) < order(*first))) first = block.get();
    }
  }
  return first;
}

// A line for each group of live warps that are at one place, with what they wait for.
std::string warp_lines(const Block& block) {
  std::vector<std::pair<std::string, uint32_t>> groups;
  for (const Warp& warp : block.warps()) {
    if (warp.status == Warp::Status::exited) continue;
    const std::string state = is_waiting(warp)
                                  ? waits_of(block, warp)
                                  : "at " + place_of(block.launch().kernel(), *warp.ops[warp.pc].instruction);
    auto group = std::ranges::find(groups, state, &decltype(groups)::value_type::first);
    if (group == groups.end()) group = groups.insert(group, {state, 0});
    group->second |= 1U << warp.index();
  }
  std::string lines;
  for (const auto& [state, warps] : groups) lines += fmt::format("\n  {}, {}", numbered("warp", warps), state);
  return lines;
}

}  // namespace

std::string numbered(std::string_view noun, uint32_t bits) {
  std::vector<std::string> runs;
  for (uint64_t rest = bits; rest != 0;) {
    const int first = std::countr_zero(rest);
    const int length = std::countr_one(rest >> first);
    runs.push_back(length == 1 ? std::to_string(first) : fmt::format("{}-{}", first, first + length - 1));
    rest &= UINT64_MAX << (first + length);
  }
  return fmt::format("{}{} {}", noun, std::has_single_bit(bits) ? "" : "s", fmt::join(runs, ", "));
}

std::string text_of(isa::Dim3 position) { return fmt::format("({}, {}, {})", position.x, position.y, position.z); }

std::string waits_of(const Block& block, const Warp& warp) {
  const isa::Kernel& kernel = block.launch().kernel();
  if (warp.status == Warp::Status::at_barrier) {
    return fmt::format("at {}: {}", place_of(kernel, cause(warp, warp.pc)), barrier_wait(block, warp));
  }
  std::vector<std::string> paths;
  for (const Warp::Path& path : warp.parked()) {
    paths.push_back(fmt::format("{} at {}: {}, for {}", numbered("lane", path.lanes),
                                place_of(kernel, cause(warp, path.pc)),
                                path.wait == Wait::block_barrier ? fmt::format("barrier {}", path.key) : "a warp sync",
                                numbered("lane", warp.awaited(path))));
  }
  return fmt::format("{}", fmt::join(paths, "; "));
}

std::string demangled(const std::string& name) {
  return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
}

Fault fault_at(const Warp& warp, const isa::Op& op, const isa::Violation& violation) {
  const isa::Dim3 thread =
      position_in(warp.block().launch().request().block, warp.index() * isa::warp_size + violation.lane);
  Fault fault = make_fault(violation.kind, warp.block(), culprit(warp, op, violation.lane), violation.what,
                           ", thread " + text_of(thread));
  fault.thread = thread;
  notify(warp.core().observers(), &Observer::faulted, warp, static_cast<uint32_t>(&op - warp.ops), fault);
  return fault;
}

// Describes the first block that cannot go on. The others are most likely stuck in the same way.
Fault deadlock(std::span<Core* const> cores) {
  const Block* const first = first_block(cores, is_deadlocked);
  if (first == nullptr) return {Fault::Kind::deadlock, "deadlock: nothing can go on, though no warp waits for another"};
  const Warp& warp = *std::ranges::find_if(first->warps(), is_waiting);
  const uint32_t pc = warp.status == Warp::Status::stuck ? warp.parked().front().pc : warp.pc;
  Fault fault = make_fault(Fault::Kind::deadlock, *first, cause(warp, pc),
                           "every thread of the block waits for another", warp_lines(*first));
  notify(warp.core().observers(), &Observer::halted, *first, fault);
  return fault;
}

std::string whereabouts(std::span<Core* const> cores, const std::string& kernel) {
  const Block* const first = first_block(cores, [&](const Block& block) {
    return block.live_warps() != 0 && block.launch().kernel().signature.name == kernel;
  });
  if (first == nullptr) return {};
  return fmt::format("\n  in block {}, the first still running{}", text_of(first->position()), warp_lines(*first));
}

}  // namespace warpsim::exec
