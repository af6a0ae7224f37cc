// The timing of an SM, and of a launch.
#pragma once

#include "sim/config/memory_parameters.h"

namespace warpsim::config {

// An arithmetic unit of a sub-core.
struct PipeParameters {
  Integer latency;
  Integer interval;

  PipeParameters(std::string_view latency_key, std::string_view interval_key, std::string_view latency_meaning)
      : latency(latency_key, Unit::cycles, {1, 10000}, latency_meaning),
        interval(interval_key, Unit::cycles, {1, 10000}, "From one of these instructions to the next, in a sub-core.") {
  }
};

inline const PipeParameters alu{"alu.latency", "alu.interval", "Logic, shifts, integer adds and comparisons."};
inline const PipeParameters fma{"fma.latency", "fma.interval", "Single-precision arithmetic and integer multiplies."};
inline const PipeParameters fp16{"fp16.latency", "fp16.interval", "Half-precision arithmetic."};
inline const PipeParameters fp64{"fp64.latency", "fp64.interval", "Double-precision arithmetic."};
inline const PipeParameters xu{"xu.latency", "xu.interval", "Transcendentals, conversions and bit counts."};
inline const PipeParameters uniform{"uniform.latency", "uniform.interval", "The scalar datapath."};

inline const Flag fma_lite{"fma.lite", "Whether a second unit takes single precision, but no integer multiplies."};
inline const Integer xu_queue{"xu.queue", Unit::count, {0, 64}, "Instructions that may wait for the unit."};

namespace tensor {
inline const Integer latency{
    "tensor.latency", Unit::cycles, {1, 10000}, "A matrix multiply, after its turn on the unit."};
inline const Real rate{"tensor.rate", Unit::count, {1, 65536}, "16-bit multiply-adds a cycle, in a sub-core."};
inline const Real fp64_rate{"tensor.fp64_rate", Unit::count, {0.1, 65536}, "The same in double precision."};
}  // namespace tensor

namespace sm {
inline const Integer register_banks{
    "sm.register_banks", Unit::count, {1, 4}, "In a sub-core. Each gives one register a cycle."};
inline const Integer read_window{"sm.read_window",
                                 Unit::cycles,
                                 {1, 16},
                                 "The time that an instruction has to read its registers before it holds up the next."};
inline const Flag reuse_cache{"sm.reuse_cache", "Whether operands that the compiler flags are kept for the next use."};
inline const Integer wide_dispatch{
    "sm.wide_dispatch", Unit::cycles, {1, 64}, "How long a 64-bit product keeps other instructions from issuing."};
inline const Integer wide_latency{
    "sm.wide_latency", Unit::cycles, {0, 10000}, "What a 64-bit product adds to fma.latency."};
inline const Real result_dispatch{
    "sm.result_dispatch", Unit::cycles, {0, 16}, "Issue time that is lost for each register that a load writes."};
inline const Real address_dispatch{"sm.address_dispatch",
                                   Unit::cycles,
                                   {0, 16},
                                   "Issue time that is lost for each register that a global or texture access reads."};
inline const Integer dispatch_slack{"sm.dispatch_slack",
                                    Unit::cycles,
                                    {0, 1000},
                                    "How much of that lost time can be put off until a cycle with no issue."};
inline const Integer predicate_latency{"sm.predicate_latency", Unit::cycles, any_delay,
                                       "More, before a predicate can guard an instruction."};
inline const Integer barrier_latency{"sm.barrier_latency", Unit::cycles, some_delay,
                                     "From the last arrival at a block's barrier to its release."};
inline const Real barrier_interval{"sm.barrier_interval", Unit::cycles, any_delay, "Between arrivals at barriers."};
inline const Integer warp_launch_interval{"sm.warp_launch_interval", Unit::cycles, any_delay,
                                          "Between the starts of new warps."};
inline const Integer warp_launch_latency{"sm.warp_launch_latency", Unit::cycles, any_delay,
                                         "From a warp's start to its first instruction."};
inline const Integer starvation_limit{
    "sm.starvation_limit",
    Unit::cycles,
    {1, 1e9},
    "Warps that are ready for this long and never issue then go first, in turn, for a sixteenth as long."};
inline const Integer exit_latency{"sm.exit_latency", Unit::cycles, any_delay, "From a warp's exit to its release."};
}  // namespace sm

namespace branch {
inline const Integer interval{"branch.interval", Unit::cycles, {1, 10000}, "Between branches in a sub-core."};
inline const Integer latency{"branch.latency", Unit::cycles, {1, 10000}, "From a branch to its warp's next issue."};
inline const Integer taken{"branch.taken", Unit::cycles, {0, 10000}, "More, if it is taken."};
inline const Integer divergent{"branch.divergent", Unit::cycles, any_delay, "More again, if it splits its warp."};
inline const Integer indirect{
    "branch.indirect", Unit::cycles, {0, 10000}, "More for a return or a jump through a register."};
inline const Integer indirect_interval{
    "branch.indirect_interval", Unit::cycles, {1, 10000}, "How long one of those occupies the unit."};
}  // namespace branch

namespace fetch {
inline const Integer size{"fetch.size", Unit::bytes, {128, 16 * mebi}, "An SM's instruction cache."};
inline const Integer prefetch{"fetch.prefetch", Unit::count, {0, 64}, "128-byte lines of code that are fetched ahead."};
inline const Real interval{"fetch.interval", Unit::cycles, any_delay, "Between lines that come into it."};
inline const Integer second_size{
    "fetch.second_size", Unit::bytes, {128, 16 * mebi}, "The second-level cache, for code and constants."};
inline const Integer second_latency{"fetch.second_latency", Unit::cycles, any_delay, "What a hit there adds."};
inline const Integer second_prefetch{
    "fetch.second_prefetch", Unit::count, {0, 256}, "Lines of code that it fetches ahead."};
inline const Integer preload{
    "fetch.preload", Unit::bytes, {0, 16 * mebi}, "The code that a launch loads into the second level."};
inline const Integer preload_latency{"fetch.preload_latency", Unit::cycles, any_delay,
                                     "From the launch's first block to the first line of that code."};
inline const Integer preload_delay{"fetch.preload_delay", Unit::cycles, any_delay,
                                   "The longest that handing out the first wave of blocks can hold that code up."};
inline const Real preload_interval{"fetch.preload_interval", Unit::cycles, any_delay,
                                   "From each of those lines to the next."};
}  // namespace fetch

namespace constant {
inline const Integer size{"constant.size",
                          Unit::bytes,
                          {64, mebi},
                          "Each first-level cache: an SM has one for loads, a sub-core one for operands."};
inline const Integer line{"constant.line", Unit::bytes, {4, 128}, "A line of it."};
inline const Integer latency{"constant.latency", Unit::cycles, some_delay, "A constant load that hits."};
inline const Real interval{"constant.interval", Unit::cycles, any_delay, "For each distinct address in such a load."};
inline const Integer replay{"constant.replay", Unit::cycles, any_delay,
                            "What each further address adds to such a load's latency."};
inline const Real miss_interval{"constant.miss_interval", Unit::cycles, any_delay, "Between misses that an SM serves."};
}  // namespace constant

namespace special {
inline const Integer latency{"special.latency", Unit::cycles, some_delay, "Reading a special register, such as tid."};
inline const Real interval{"special.interval", Unit::cycles, any_delay, "Between such reads in an SM."};
inline const Integer uniform_latency{"special.uniform_latency", Unit::cycles, some_delay,
                                     "Reading one into a uniform register."};
inline const Real uniform_interval{"special.uniform_interval", Unit::cycles, any_delay,
                                   "Between those reads in an SM."};
}  // namespace special

namespace lsu {
inline const Integer queue{"lsu.queue", Unit::count, {1, 64}, "A sub-core's waiting global and local accesses."};
inline const Integer short_queue{"lsu.short_queue",
                                 Unit::count,
                                 {1, 64},
                                 "Its waiting shared accesses, shuffles, constant loads and special reads."};
inline const Real interval{"lsu.interval", Unit::cycles, any_delay,
                           "For each source register that a sub-core sends with an instruction."};
inline const Integer read_latency{"lsu.read_latency", Unit::cycles, any_delay,
                                  "From an instruction's turn until its source registers are free."};
inline const Integer warp_pass_interval{
    "lsu.warp_pass_interval", Unit::cycles, {1, 1000}, "Between passes over the banks for one warp."};
inline const Integer shuffle_latency{"lsu.shuffle_latency", Unit::cycles, some_delay, "A shuffle."};
inline const Real shuffle_interval{"lsu.shuffle_interval", Unit::cycles, any_delay, "Between shuffles in an SM."};
inline const Integer fence_latency{"lsu.fence_latency", Unit::cycles, any_delay,
                                   "What a fence wider than the block costs, besides its trip through L2."};
}  // namespace lsu

namespace shared {
inline const Integer banks{"shared.banks", Unit::count, {1, 64}, "Each gives one 4-byte word a cycle."};
inline const Integer latency{"shared.latency", Unit::cycles, some_delay, "A load with no bank conflict."};
inline const Real atomic_interval{"shared.atomic_interval", Unit::cycles, any_delay, "For each pass of an atomic."};
}  // namespace shared

namespace l1 {
inline const Integer latency{"l1.latency", Unit::cycles, some_delay, "A load of one line that hits."};
inline const Integer fill_latency{"l1.fill_latency", Unit::cycles, any_delay, "From L2's reply to the register."};
inline const Integer tag_banks{"l1.tag_banks", Unit::count, {1, 64}, "Each looks up one of a load's lines a cycle."};
inline const Real store_interval{"l1.store_interval", Unit::cycles, any_delay, "For each line that a store touches."};
inline const Integer merge_lines{"l1.merge_lines",
                                 Unit::count,
                                 {0, 128},
                                 "The most lines that a store can touch and still merge with the one before it."};
inline const Integer merge_reach{"l1.merge_reach",
                                 Unit::count,
                                 {0, 1024},
                                 "Stores of other warps that may be issued between two of one warp that merge."};
inline const Integer merge_window{"l1.merge_window", Unit::cycles, any_delay,
                                  "How long after a store has left the next can still merge with it."};
}  // namespace l1

namespace texture {
inline const Integer queue{"texture.queue", Unit::count, {1, 64}, "A sub-core's waiting texture instructions."};
inline const Integer latency{"texture.latency", Unit::cycles, some_delay, "A fetch that hits."};
inline const Real rate{
    "texture.rate", Unit::count, {0.1, 32}, "Lanes that an SM serves a cycle from linear memory; from an image, half."};
inline const Real line_interval{"texture.line_interval", Unit::cycles, any_delay,
                                "For each line that each group of four lanes touches."};
}  // namespace texture

namespace launch {
inline const Integer start{"launch.start", Unit::cycles, {0, 1e7}, "From a launch's turn to its first block."};
inline const Integer end{"launch.end", Unit::cycles, {0, 1e7}, "From its last block and store to its completion."};
inline const Integer profiled{
    "launch.profiled", Unit::cycles, {0, 1e7}, "What a profiler adds to a launch; so, with --cold-caches."};
inline const Real block_interval{"launch.block_interval", Unit::cycles, any_delay, "Between blocks, over the GPU."};
inline const Integer block_latency{"launch.block_latency", Unit::cycles, some_delay,
                                   "From a block's end until another can start in its place."};
inline const Integer max_concurrent{"launch.max_concurrent", Unit::count, {1, 256}, "Launches that may run at once."};
}  // namespace launch

namespace host {
inline const Integer call{"host.call", Unit::nanoseconds, {0, 1e9}, "The host's time to queue a launch or copy."};
inline const Integer poll{"host.poll", Unit::nanoseconds, {1, 1e9}, "How far a query advances the GPU."};
inline const Integer copy_latency{
    "host.copy_latency", Unit::nanoseconds, {0, 1e9}, "The fixed cost of a copy or fill."};
inline const Real bandwidth{"host.bandwidth", Unit::gigabytes_per_second, {0.001, 1e6}, "To and from host memory."};
}  // namespace host

}  // namespace warpsim::config
