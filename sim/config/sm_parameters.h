// The timing of an SM, and of a launch.
#pragma once

#include "sim/config/memory_parameters.h"

// clang-format off
namespace warpsim::config {

// An arithmetic unit of a sub-core.
struct PipeParameters {
  Integer latency;
  Integer interval;
};

inline constexpr Range unit_delay{1, 10000};

inline const PipeParameters alu{
    {"alu.latency", Unit::cycles, unit_delay, "The latency of logic, shifts, integer adds and comparisons."},
    {"alu.interval", Unit::cycles, unit_delay, "Between instructions on a sub-core's integer and logic unit."}};
inline const PipeParameters fma{
    {"fma.latency", Unit::cycles, unit_delay, "The latency of single-precision arithmetic and integer multiplies."},
    {"fma.interval", Unit::cycles, unit_delay, "Between instructions on one FMA unit."}};
inline const PipeParameters fp16{
    {"fp16.latency", Unit::cycles, unit_delay, "The latency of half-precision arithmetic."},
    {"fp16.interval", Unit::cycles, unit_delay, "Between instructions on a sub-core's half-precision unit."}};
inline const PipeParameters fp64{
    {"fp64.latency", Unit::cycles, unit_delay, "The latency of double-precision arithmetic."},
    {"fp64.interval", Unit::cycles, unit_delay, "Between instructions on a sub-core's double-precision unit."}};
inline const PipeParameters xu{
    {"xu.latency", Unit::cycles, unit_delay, "The latency of transcendentals, conversions and bit counts."},
    {"xu.interval", Unit::cycles, unit_delay, "Between instructions on a sub-core's special-function unit."}};
inline const PipeParameters uniform{
    {"uniform.latency", Unit::cycles, unit_delay, "The latency of arithmetic on uniform registers."},
    {"uniform.interval", Unit::cycles, unit_delay, "Between instructions on a sub-core's uniform datapath."}};

inline const Flag fma_lite{"fma.lite",
    "Whether a second FMA unit takes single precision, though no integer multiplies."};
inline const Integer xu_queue{"xu.queue", Unit::count, {0, 64},
    "Instructions that may wait for a sub-core's special-function unit."};

namespace tensor {
inline const Integer latency{"tensor.latency", Unit::cycles, unit_delay,
    "From the end of a matrix multiply's turn on the tensor core to its result."};
inline const Real rate{"tensor.rate", Unit::count, {1, 65536},
    "16-bit multiply-adds that a sub-core's tensor core does in a cycle."};
inline const Real fp64_rate{"tensor.fp64_rate", Unit::count, {0.1, 65536},
    "Double-precision multiply-adds that a sub-core's tensor core does in a cycle."};
}  // namespace tensor

namespace sm {
inline const Integer register_banks{"sm.register_banks", Unit::count, {1, 4},
    "Register banks in a sub-core. Each gives one register a cycle."};
inline const Integer read_window{"sm.read_window", Unit::cycles, {1, 16},
    "The time that an instruction has to read its registers before it holds up the next."};
inline const Flag reuse_cache{"sm.reuse_cache",
    "Whether operands that the compiler flags are kept for the next use."};
inline const Integer wide_dispatch{"sm.wide_dispatch", Unit::cycles, {1, 64},
    "How long a 64-bit product keeps other instructions from issuing."};
inline const Integer wide_latency{"sm.wide_latency", Unit::cycles, {0, 10000},
    "What a 64-bit product adds to fma.latency."};
inline const Real result_dispatch{"sm.result_dispatch", Unit::cycles, {0, 16},
    "Issue time that is lost for each register that a load writes."};
inline const Real address_dispatch{"sm.address_dispatch", Unit::cycles, {0, 16},
    "Issue time that is lost for each register that a global or texture access reads."};
inline const Integer dispatch_slack{"sm.dispatch_slack", Unit::cycles, {0, 1000},
    "How much of the issue time that accesses lose can be put off until cycles with no issue."};
inline const Integer predicate_latency{"sm.predicate_latency", Unit::cycles, any_delay,
    "What a predicate result adds to an instruction's latency, where no stall counts apply."};
inline const Integer barrier_latency{"sm.barrier_latency", Unit::cycles, some_delay,
    "From the last arrival at a block's barrier to its release."};
inline const Real barrier_interval{"sm.barrier_interval", Unit::cycles, any_delay,
    "Between the arrivals of an SM's warps at barriers."};
inline const Integer warp_launch_interval{"sm.warp_launch_interval", Unit::cycles, any_delay,
    "Between the starts of new warps in an SM."};
inline const Integer warp_launch_latency{"sm.warp_launch_latency", Unit::cycles, any_delay,
    "From a warp's start to its first instruction."};
inline const Integer starvation_limit{"sm.starvation_limit", Unit::cycles, {1, 1e9},
    "Warps that are ready for this long and never issue then go first, in turn, for a sixteenth as long."};
inline const Integer exit_latency{"sm.exit_latency", Unit::cycles, any_delay,
    "From a warp's exit, and the departure of its last access, to its end."};
}  // namespace sm

namespace branch {
inline const Integer interval{"branch.interval", Unit::cycles, unit_delay,
    "Between branches in a sub-core."};
inline const Integer latency{"branch.latency", Unit::cycles, unit_delay,
    "From a branch to its warp's next issue."};
inline const Integer taken{"branch.taken", Unit::cycles, {0, 10000},
    "What a branch adds to branch.latency if it is taken."};
inline const Integer divergent{"branch.divergent", Unit::cycles, any_delay,
    "What a branch adds to branch.taken if it splits its warp."};
inline const Integer indirect{"branch.indirect", Unit::cycles, {0, 10000},
    "What a return, or a jump through a register, adds to branch.taken."};
inline const Integer indirect_interval{"branch.indirect_interval", Unit::cycles, unit_delay,
    "How long a return, or a jump through a register, occupies the branch unit."};
}  // namespace branch

namespace fetch {
inline const Integer size{"fetch.size", Unit::bytes, {128, 16 * mebi},
    "An SM's instruction cache."};
inline const Integer prefetch{"fetch.prefetch", Unit::count, {0, 64},
    "128-byte lines of code that the instruction cache fetches ahead."};
inline const Real interval{"fetch.interval", Unit::cycles, any_delay,
    "Between lines that come into the instruction cache."};
inline const Integer second_size{"fetch.second_size", Unit::bytes, {128, 16 * mebi},
    "An SM's second-level cache for code and constants."};
inline const Integer second_latency{"fetch.second_latency", Unit::cycles, any_delay,
    "What code or a constant waits if it has to come from the second level."};
inline const Integer second_prefetch{"fetch.second_prefetch", Unit::count, {0, 256},
    "Further lines of code that the second level fetches ahead."};
inline const Integer preload{"fetch.preload", Unit::bytes, {0, 16 * mebi},
    "How much of its code a launch loads into the second level."};
inline const Integer preload_latency{"fetch.preload_latency", Unit::cycles, any_delay,
    "From a launch's first block to the arrival of its first preloaded line of code."};
inline const Integer preload_delay{"fetch.preload_delay", Unit::cycles, any_delay,
    "The longest that handing out the first wave of blocks can hold up the preloaded code."};
inline const Real preload_interval{"fetch.preload_interval", Unit::cycles, any_delay,
    "Between the arrivals of preloaded lines of code."};
}  // namespace fetch

namespace constant {
inline const Integer size{"constant.size", Unit::bytes, {64, mebi},
    "A first-level constant cache. An SM has one for loads, and each sub-core one for operands."};
inline const Integer line{"constant.line", Unit::bytes, {4, 128},
    "A line of a first-level constant cache."};
inline const Integer latency{"constant.latency", Unit::cycles, some_delay,
    "The latency of a constant load that hits."};
inline const Real interval{"constant.interval", Unit::cycles, any_delay,
    "How long each distinct address of a constant load occupies the cache."};
inline const Integer replay{"constant.replay", Unit::cycles, any_delay,
    "What each distinct address after the first adds to a constant load's latency."};
inline const Real miss_interval{"constant.miss_interval", Unit::cycles, any_delay,
    "Between the first-level constant misses that an SM serves."};
inline const Integer fill{"constant.fill", Unit::bytes, {128, 4 * kibi},
    "The aligned piece that the second level fetches from L2 for a constant that it lacks."};
}  // namespace constant

namespace special {
inline const Integer latency{"special.latency", Unit::cycles, some_delay,
    "The latency of reading a special register, such as tid."};
inline const Real interval{"special.interval", Unit::cycles, any_delay,
    "Between reads of special registers in an SM."};
inline const Integer uniform_latency{"special.uniform_latency", Unit::cycles, some_delay,
    "The latency of reading a special register into a uniform register."};
inline const Real uniform_interval{"special.uniform_interval", Unit::cycles, any_delay,
    "Between reads of special registers into uniform registers, in an SM."};
}  // namespace special

namespace lsu {
inline const Integer queue{"lsu.queue", Unit::count, {1, 64},
    "Global and local accesses that may wait in a sub-core."};
inline const Integer short_queue{"lsu.short_queue", Unit::count, {1, 64},
    "Shared accesses, shuffles, constant loads and reads of special registers that may wait in a sub-core."};
inline const Real interval{"lsu.interval", Unit::cycles, any_delay,
    "How long a queued instruction takes to leave its sub-core, for each register that it reads."};
inline const Integer read_latency{"lsu.read_latency", Unit::cycles, any_delay,
    "From an instruction's leaving its queue until its source registers may be written."};
inline const Integer warp_pass_interval{"lsu.warp_pass_interval", Unit::cycles, {1, 1000},
    "Between one warp's passes over the banks of L1 and shared memory."};
inline const Integer shuffle_latency{"lsu.shuffle_latency", Unit::cycles, some_delay,
    "The latency of a shuffle."};
inline const Real shuffle_interval{"lsu.shuffle_interval", Unit::cycles, any_delay,
    "Between shuffles in an SM."};
inline const Integer fence_latency{"lsu.fence_latency", Unit::cycles, any_delay,
    "What a fence wider than the block costs, besides its trip through L2."};
}  // namespace lsu

namespace shared {
inline const Integer banks{"shared.banks", Unit::count, {1, 64},
    "Banks of shared memory and L1. Each gives one 4-byte word a cycle."};
inline const Integer latency{"shared.latency", Unit::cycles, some_delay,
    "The latency of a shared load with no bank conflict."};
inline const Real atomic_interval{"shared.atomic_interval", Unit::cycles, any_delay,
    "How long each pass of a shared atomic occupies the banks."};
}  // namespace shared

namespace l1 {
inline constexpr unsigned most_tag_banks = 64;

inline const Integer latency{"l1.latency", Unit::cycles, some_delay,
    "The latency of a load of one line that hits in L1."};
inline const Integer fill_latency{"l1.fill_latency", Unit::cycles, any_delay,
    "From the arrival of L2's reply until the load's result can be used."};
inline const Integer tag_banks{"l1.tag_banks", Unit::count, {1, most_tag_banks},
    "Banks of L1's tags. Each looks up one of a load's lines a cycle."};
inline const Real store_interval{"l1.store_interval", Unit::cycles, any_delay,
    "How long each line of a store or atomic occupies L1's tags."};
inline const Integer merge_lines{"l1.merge_lines", Unit::count, {0, 128},
    "The most lines that a store can touch and still merge with the one before it."};
inline const Integer merge_reach{"l1.merge_reach", Unit::count, {0, 1024},
    "Stores of other warps that may be issued between two of one warp that merge."};
inline const Integer merge_window{"l1.merge_window", Unit::cycles, any_delay,
    "How long after a store has left the next can still merge with it."};
}  // namespace l1

namespace texture {
inline const Integer queue{"texture.queue", Unit::count, {1, 64},
    "Texture instructions that may wait in a sub-core."};
inline const Integer latency{"texture.latency", Unit::cycles, some_delay,
    "The latency of a texture fetch that hits."};
inline const Real rate{"texture.rate", Unit::count, {0.1, 32},
    "Lanes that an SM's texture unit serves a cycle from linear memory; from an image, half as many."};
inline const Real line_interval{"texture.line_interval", Unit::cycles, any_delay,
    "How long the texture unit takes for each line that each group of four lanes touches."};
}  // namespace texture

namespace bulk {
inline const Real interval{"bulk.interval", Unit::cycles, any_delay,
    "Between the starts of an SM's bulk copies."};
inline const Integer latency{"bulk.latency", Unit::cycles, any_delay,
    "From the arrival or departure of a bulk copy's last line until a wait for it ends."};
inline const Integer max_reads{"bulk.max_reads", Unit::count, {1, 16384},
    "Lines that an SM's bulk copies may be reading at once. They take no room in L1."};
}  // namespace bulk

namespace launch {
inline const Integer start{"launch.start", Unit::cycles, {0, 1e7},
    "From a launch's turn to its first block."};
inline const Integer end{"launch.end", Unit::cycles, {0, 1e7},
    "From a launch's last block and last store to its completion."};
inline const Integer profiled{"launch.profiled", Unit::cycles, {0, 1e7},
    "What a profiler adds to a launch. It counts only with --cold-caches."};
inline const Real block_interval{"launch.block_interval", Unit::cycles, any_delay,
    "Between the starts of blocks, over the whole GPU."};
inline const Integer block_latency{"launch.block_latency", Unit::cycles, some_delay,
    "From a block's end until another can start in its place."};
inline const Integer max_concurrent{"launch.max_concurrent", Unit::count, {1, 256},
    "Launches that may run at once."};
}  // namespace launch

namespace host {
inline const Integer call{"host.call", Unit::nanoseconds, {0, 1e9},
    "The host's time to queue a launch or copy."};
inline const Integer queue{"host.queue", Unit::count, {1, 1e6},
    "Launches, copies and events that may be queued before the host has to wait."};
inline const Integer poll{"host.poll", Unit::nanoseconds, {1, 1e9},
    "How far the GPU advances each time that the host asks whether work is done."};
inline const Integer copy_latency{"host.copy_latency", Unit::nanoseconds, {0, 1e9},
    "The fixed cost of a copy or fill."};
inline const Real bandwidth{"host.bandwidth", Unit::gigabytes_per_second, {0.001, 1e6},
    "The rate of copies to or from host memory."};
}  // namespace host

}  // namespace warpsim::config
// clang-format on
