#include "sim/report/html/terms.h"

#include <fmt/core.h>

#include <array>

#include "sim/config/parameter.h"
#include "sim/stats/counter.h"
#include "sim/stats/diagnosis.h"
#include "sim/stats/stall.h"

namespace warpsim::html {
namespace {

struct Term {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto words = std::to_array<Term>({
    {"warp", "32 threads that run one instruction at a time, together."},
    {"lane", "One thread's place in its warp, from 0 to 31."},
    {"block", "Threads that run on one SM, and can share memory and wait for one another."},
    {"grid", "All the blocks of a launch."},
    {"stream", "A queue of launches that run in order. Those of different streams may overlap."},
    {"sm", "A streaming multiprocessor: one of the GPU's cores. It holds many warps and switches among them."},
    {"scheduler", "Each cycle it picks one of its warps that is ready, and issues that warp's next instruction."},
    {"occupancy", "Resident warps, as a share of what an SM can hold. With more of them, some work while others wait."},
    {"latency", "The time from asking for something to having it."},
    {"stall", "A cycle in which a warp could not issue. It is charged to the instruction that was waiting."},
    {"wave", "As many blocks as the GPU holds at once. A larger grid runs in several waves."},
    {"tail", "The end of a launch, when some SMs have run out of blocks while others still work."},
    {"path", "Lanes that took one side of a branch. A warp runs one path at a time, while the others wait."},
    {"divergence", "Lanes of one warp going different ways at a branch, so that some sit idle."},
    {"predicate", "A flag for each lane. An instruction under @p0 does nothing in the lanes where p0 is false."},
    {"request", "One memory instruction of one warp."},
    {"sector", "32 aligned bytes: the least that moves between the caches. Four make a cache line."},
    {"bank", "Shared memory's words are dealt in turn to its banks. Each bank gives one word a pass."},
    {"bank_conflict", "An extra pass over shared memory, because lanes want different words of one bank."},
    {"spill", "A value that did not fit in registers, and is kept in local memory."},
    {"global_memory", "The memory that every thread can reach. It lives in DRAM, behind L1 and L2."},
    {"local_memory", "A thread's private memory, for spills and indexed arrays. It is as slow as global memory."},
    {"shared_memory", "Fast memory in the SM, which the threads of a block share."},
    {"constant_memory", "Read-only memory for arguments and tables. It is fast when all lanes read one address."},
    {"texture_memory", "Global memory read through the texture units, which can filter between neighbours."},
    {"l1", "Each SM's own cache. It shares its storage with shared memory."},
    {"l2", "The cache that all SMs share."},
    {"dram", "The GPU's main memory."},
});

constexpr auto figures = std::to_array<Term>({
    {"cycles", "The launch's length on the SMs' clock, with its fixed cost."},
    {"launch_cycles", "The fixed cost of starting and ending any launch."},
    {"start_cycle", "When the launch began, on the device's clock."},
    {"nanoseconds", "The launch's length in simulated time."},
    {"warp_instructions", "Instructions issued. Each counts once for its whole warp."},
    {"thread_instructions", "Instructions issued, counted once for each active lane."},
    {"active_lanes", "Lanes at work in an instruction, on average. Fewer than 32 means divergence or a partial warp."},
    {"executions", "How many times a warp ran an instruction. A source line has the sum over its instructions."},
    {"ipc", "Warp instructions a cycle, over the whole GPU."},
    {"warp_cycles", "Cycles that warps were resident, summed over the warps. The stall reasons add up to this."},
    {"achieved_pct", "Resident warps as a share of what an SM can hold: the mean while it was active."},
    {"theoretical_pct", "The most warps that this kernel can have on an SM, as a share of what the SM can hold."},
    {"limiter", "The resource that leaves room for the fewest blocks on an SM."},
    {"blocks_per_sm", "Blocks of this kernel that an SM can hold at once."},
    {"warps_per_sm", "Warps of this kernel that an SM can hold at once."},
    {"block_limits.warps", "Blocks that fit in an SM's warp slots."},
    {"block_limits.registers", "Blocks that fit in an SM's registers."},
    {"block_limits.shared_memory", "Blocks that fit in an SM's shared memory."},
    {"block_limits.blocks", "The most blocks that an SM can keep track of."},
    {"registers_per_thread", "Registers that each thread takes from its SM."},
    {"stack_bytes", "Each thread's local memory."},
    {"spill_bytes", "The part of each thread's local memory that holds what did not fit in registers."},
    {"shared_bytes_per_block", "A block's shared memory as allocated, with the system's part."},
    {"shared_carveout_bytes", "The part of an SM's storage that was set aside as shared memory. The rest is L1."},
    {"sectors_per_request", "Sectors that a warp's access touches. Adjacent 4-byte words need 4; the worst is 32."},
    {"roofline", "The most that a kernel could do in a second, given how much it does with each byte that it moves."},
    {"intensity", "Arithmetic intensity: the work done for each byte moved."},
    {"isa", "The instructions that the simulated GPU ran."},
    {"recorded", "Whether this page has the launch's source, blocks and timeline. --record-launch chooses."},
});

std::map<std::string, std::string> collect_meanings() {
  std::map<std::string, std::string> all;
  const auto add = [&](std::string_view name, std::string_view meaning) { all.emplace(name, meaning); };
  for (const Term& term : words) add(term.name, term.meaning);
  for (const Term& term : figures) add(term.name, term.meaning);
  for (const stats::StallName& reason : stats::stall_names) add(reason.name, reason.meaning);
  for (const stats::UnitName& unit : stats::unit_names) add(fmt::format("unit.{}", unit.name), unit.meaning);
  for (const stats::Counter* counter : stats::Counter::all()) add(counter->name, counter->meaning);
  for (const stats::Metric* metric : stats::Metric::all()) add(metric->name, metric->meaning);
  for (const config::Parameter* parameter : config::Parameter::all()) add(parameter->key, parameter->meaning);
  return all;
}

}  // namespace

const std::map<std::string, std::string>& meanings() {
  static const std::map<std::string, std::string> all = collect_meanings();
  return all;
}

std::vector<std::string_view> vocabulary() {
  std::vector<std::string_view> names;
  for (const Term& term : words) names.push_back(term.name);
  for (const stats::StallName& reason : stats::stall_names) {
    if (reason.name != "wait") names.push_back(reason.name);  // In prose, that is the ordinary verb.
  }
  return names;
}

}  // namespace warpsim::html
