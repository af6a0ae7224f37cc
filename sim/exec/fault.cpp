// The messages of faults and deadlocks.
#include "sim/exec/fault.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <boost/core/demangle.hpp>
#include <cctype>
#include <fstream>
#include <limits>

#include "isa/abi.h"
#include "sim/exec/core.h"

namespace warpsim::exec {
namespace {

using Wait = Warp::Path::Wait;

bool has_line(const isa::Kernel& kernel, const isa::Instruction& instruction) {
  return instruction.source.line != 0 && instruction.source.file < kernel.files.size();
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

// Where a waiting warp goes on. Of several paths, one at a warp sync is the likeliest to be at fault.
uint32_t blamed_wait(const Warp& warp) {
  if (warp.status != Warp::Status::stuck) return warp.pc;
  const auto at_barrier = [](const Warp::Path& path) { return path.wait == Wait::block_barrier; };
  return std::ranges::min(warp.parked(), {}, at_barrier).pc;
}

std::string where_warps_are(const Block& block) {
  return warp_lines(block, [](const Warp& warp) { return whereabouts(warp); });
}

std::string_view usual_fix(Fault::Kind kind) {
  switch (kind) {
    case Fault::Kind::out_of_bounds:
      return "Guard the index, as with `if (i < n)`, and check the size that was allocated, which is in bytes.";
    case Fault::Kind::misaligned:
      return "An address must be a multiple of the size of its access. Look at pointer casts, as to float4.";
    case Fault::Kind::use_after_free:
      return "Free memory once, and only after its last use.";
    case Fault::Kind::stack_overflow:
      return "Recurse less deeply, or raise the limit with cudaDeviceSetLimit(cudaLimitStackSize, bytes).";
    case Fault::Kind::host_pointer:
      return "Pass a pointer from cudaMalloc and copy the data with cudaMemcpy, or use cudaMallocManaged.";
    case Fault::Kind::deadlock:
      return "Every thread that a barrier counts, or that the mask of a warp sync or shuffle names, must come to it.";
    default:
      return {};
  }
}

// Not every bad address comes from an index.
std::string_view fix_for(const isa::Instruction& instruction, const isa::Violation& violation) {
  if (instruction.has(isa::Modifier::vprintf)) return "Give each conversion of the format an argument of its type.";
  if (instruction.opcode == isa::Opcode::cp_bulk && violation.kind == Fault::Kind::misaligned)
    return "A bulk copy's size, and both its addresses, must be multiples of 16.";
  if (violation.kind != Fault::Kind::out_of_bounds) return usual_fix(violation.kind);
  if (instruction.has(isa::Modifier::free)) return "In a kernel, free only what malloc returned in a kernel.";
  if (violation.what.ends_with("null pointer"))
    return "See that the pointer is set, and that its allocation succeeded.";
  if (violation.what.find("the block's shared memory") != std::string::npos)
    return "Guard the index. An `extern __shared__` array has only the bytes that the launch gives it.";
  return usual_fix(violation.kind);
}

}  // namespace

std::string place_of(const isa::Kernel& kernel, const isa::Instruction& instruction) {
  if (!has_line(kernel, instruction)) return fmt::format("code address {:#x}", instruction.cost.address);
  return fmt::format("{}:{}", kernel.files[instruction.source.file], instruction.source.line);
}

std::string quoted_line(const std::string& file, uint32_t line) {
  constexpr size_t longest = 200;
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  std::ifstream in(file);
  for (uint32_t number = 1; number < line && in; ++number) in.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  std::string text(longest, ' ');
  in.get(text.data(), longest);
  text.resize(in.gcount());
  // A long line is not cut inside a character of UTF-8, whose later bytes start with the bits 10.
  for (int next = in.peek(); (next & 0xc0) == 0x80 && !text.empty(); text.pop_back()) {
    next = static_cast<unsigned char>(text.back());
  }
  std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  const size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return {};
  return fmt::format("\n{:6} | {}", line, text.substr(first, text.find_last_not_of(' ') + 1 - first));
}

std::string quoted_line(const isa::Kernel& kernel, const isa::Instruction& instruction) {
  if (!has_line(kernel, instruction)) return {};
  return quoted_line(kernel.files[instruction.source.file], instruction.source.line);
}

Fault fault_in(const Block& block, const isa::Instruction& instruction, Fault::Kind kind, std::string_view what,
               std::string_view rest, std::string_view fix) {
  const isa::Kernel& kernel = block.launch().kernel();
  std::string label(name_of(kind));
  std::ranges::replace(label, '_', ' ');
  const std::string& name = kernel.signature.name;
  std::string message =
      fmt::format("{}: {}: {}{}\n  in kernel {}, block {}{}", place_of(kernel, instruction), label, what,
                  quoted_line(kernel, instruction), demangled(name), text_of(block.position()), rest);
  if (!fix.empty()) message += fmt::format("\n  Fix: {}", fix);
  if (!has_line(kernel, instruction)) message += "\n  Compile with -lineinfo to see the source line.";
  Fault fault(kind, message);
  fault.kernel = name;
  fault.block = block.position();
  if (has_line(kernel, instruction)) {
    fault.file = kernel.files[instruction.source.file];
    fault.line = instruction.source.line;
  }
  return fault;
}

std::string whereabouts(const Warp& warp) {
  if (is_waiting(warp)) return waits_of(warp.block(), warp);
  return "at " + place_of(warp.block().launch().kernel(), *warp.ops[warp.pc].instruction);
}

std::string warp_lines(const Block& block, const std::function<std::string(const Warp&)>& describe) {
  std::vector<std::pair<std::string, uint32_t>> groups;
  for (const Warp& warp : block.warps()) {
    if (warp.status == Warp::Status::exited) continue;
    const std::string state = describe(warp);
    auto group = std::ranges::find(groups, state, &decltype(groups)::value_type::first);
    if (group == groups.end()) group = groups.insert(group, {state, 0});
    group->second |= 1U << warp.index();
  }
  std::string lines;
  for (const auto& [state, warps] : groups) lines += fmt::format("\n  {}, {}", numbered("warp", warps), state);
  return lines;
}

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
  Fault fault = fault_in(warp.block(), culprit(warp, op, violation.lane), violation.kind, violation.what,
                         ", thread " + text_of(thread), fix_for(*op.instruction, violation));
  fault.thread = thread;
  notify(warp.core().observers(), &Observer::faulted, warp, static_cast<uint32_t>(&op - warp.ops), fault);
  return fault;
}

// Describes the first block that cannot go on. The others are most likely stuck in the same way.
Fault deadlock(std::span<Core* const> cores) {
  const std::vector<const Block*> blocks = live_blocks(cores);
  const auto first = std::ranges::find_if(blocks, [](const Block* block) { return is_deadlocked(*block); });
  if (first == blocks.end())
    return {Fault::Kind::deadlock, "deadlock: nothing can go on, though no warp waits for another"};
  const Block& block = **first;
  const Warp& warp = *std::ranges::find_if(block.warps(), is_waiting);
  Fault fault =
      fault_in(block, cause(warp, blamed_wait(warp)), Fault::Kind::deadlock,
               "every thread of the block waits for another", where_warps_are(block), usual_fix(Fault::Kind::deadlock));
  notify(warp.core().observers(), &Observer::halted, block, fault);
  return fault;
}

std::string whereabouts(std::span<Core* const> cores, const std::string& kernel) {
  for (const Block* block : live_blocks(cores)) {
    if (block->launch().kernel().signature.name != kernel) continue;
    return fmt::format("\n  in block {}, the first still running{}", text_of(block->position()),
                       where_warps_are(*block));
  }
  return {};
}

}  // namespace warpsim::exec
