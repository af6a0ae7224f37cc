// The parameters that a program can see: sizes, limits and clocks. Those of timing alone are beside this file.
#pragma once

#include "sim/config/config.h"

// clang-format off
namespace warpsim::config {

inline constexpr double kibi = 1024;
inline constexpr double mebi = kibi * kibi;
inline constexpr double gibi = kibi * mebi;

namespace sm {
// The timing model keeps a bit for each warp of a sub-core in one word.
inline constexpr unsigned most_warps_per_sub_core = 64;
inline constexpr unsigned most_sub_cores = 16;

inline const Integer count{"sm.count", Unit::count, {1, 4096},
    "Streaming multiprocessors."};
inline const Integer compute_capability{"sm.compute_capability", Unit::count, {50, 90},
    "The compute capability that programs are told; 90 is 9.0. It changes no timing."};
inline const Integer clock{"sm.clock", Unit::megahertz, {1, 100000},
    "The SMs' clock. All cycles are cycles of it."};
inline const Integer sub_cores{"sm.sub_cores", Unit::count, {1, most_sub_cores},
    "Parts of an SM that each issue once a cycle."};
inline const Integer warps_per_sub_core{"sm.warps_per_sub_core", Unit::count, {1, most_warps_per_sub_core},
    "Warps that can be resident in a sub-core."};
inline const Integer max_blocks{"sm.max_blocks", Unit::count, {1, 1024},
    "Blocks that can be resident in an SM."};
inline const Integer registers{"sm.registers", Unit::count, {256, 16 * mebi},
    "32-bit registers in an SM."};
inline const Integer register_granule{"sm.register_granule", Unit::count, {32, 8192},
    "A warp's registers are granted in multiples of this."};
}  // namespace sm

namespace block {
inline const Integer max_threads{"block.max_threads", Unit::count, {1, 1024},
    "The most threads that a block may have."};
inline const Integer max_registers_per_thread{"block.max_registers_per_thread", Unit::count, {16, 255},
    "The most registers that a thread may have."};
}  // namespace block

namespace shared {
inline const List carveouts{"shared.carveouts", Unit::bytes, {0, 15 * mebi},
    "The sizes that an SM's shared memory can take out of l1.size."};
inline const Real headroom{"shared.headroom", Unit::ratio, {1, 100},
    "The driver picks a carve-out this many times what the resident blocks need."};
inline const Integer headroom_limit{"shared.headroom_limit", Unit::bytes, {0, 15 * mebi},
    "The largest carve-out that the driver picks for the sake of headroom."};
inline const Integer reserved{"shared.reserved", Unit::bytes, {0, 64 * kibi},
    "Shared memory that the system takes for each block."};
inline const Integer granule{"shared.granule", Unit::bytes, {1, 64 * kibi},
    "A block's shared memory is granted in multiples of this."};
inline const Integer default_limit{"shared.default_limit", Unit::bytes, {0, 15 * mebi},
    "The shared memory that a block may have unless its program asks for more."};
}  // namespace shared

namespace l1 {
inline const Integer size{"l1.size", Unit::bytes, {kibi, 64 * mebi},
    "An SM's L1 and shared memory together."};
}  // namespace l1

namespace l2 {
inline const Integer size{"l2.size", Unit::bytes, {kibi, 4 * gibi},
    "The capacity of all L2's slices together."};
}  // namespace l2

namespace dram {
inline const Integer size{"dram.size", Unit::bytes, {mebi, 1024 * gibi},
    "Device memory."};
inline const Integer channels{"dram.channels", Unit::count, {1, 1024},
    "Independent DRAM channels."};
inline const Integer clock{"dram.clock", Unit::megahertz, {1, 100000},
    "DRAM's bus clock; data moves on both edges."};
inline const Integer bus_bits{"dram.bus_bits", Unit::count, {8, 1024},
    "The width of one channel's data bus, in bits."};
}  // namespace dram

inline uint64_t warps_per_sm(const Config& config) { return config[sm::sub_cores] * config[sm::warps_per_sub_core]; }

}  // namespace warpsim::config
// clang-format on
