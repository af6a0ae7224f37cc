// The timing of the memory hierarchy, from L1 to DRAM.
#pragma once

#include "sim/config/device_parameters.h"

// clang-format off
namespace warpsim::config {

inline constexpr Range any_delay{0, 100000};
inline constexpr Range some_delay{1, 100000};
inline constexpr Range any_bandwidth{0.01, 100000};

namespace l1 {
inline const Integer ways{"l1.ways", Unit::count, {1, 256},
    "Lines in a set of L1."};
inline const Real usable{"l1.usable", Unit::ratio, {0, 1},
    "The share of l1.size that shared memory and cached lines can use."};
inline const Integer max_reads{"l1.max_reads", Unit::count, {1, 65536},
    "The most misses that an L1 may have in flight."};
inline const Integer min_reads{"l1.min_reads", Unit::count, {1, 65536},
    "A miss in flight takes a line, so a small L1 allows fewer than l1.max_reads; but always this many."};
inline const Integer max_writes{"l1.max_writes", Unit::count, {1, 65536},
    "Flits of writes and reductions that an SM may have sent and L2 not yet acknowledged."};
}  // namespace l1

namespace crossbar {
inline const Real receive_bandwidth{"crossbar.receive_bandwidth", Unit::bytes_per_cycle, any_bandwidth,
    "The rate at which an SM takes in data from L2."};
inline const Real flit_interval{"crossbar.flit_interval", Unit::cycles, any_delay,
    "Between flits from an SM. A read is one flit; a write is one a sector, and one more if any is partial."};
inline const Integer send_buffer{"crossbar.send_buffer", Unit::cycles, any_delay,
    "How long a backlog of requests an SM may have before its L1 stalls."};
}  // namespace crossbar

namespace l2 {
inline const Integer slices{"l2.slices", Unit::count, {1, 1024},
    "Independent parts of L2, chosen by address. A multiple of l2.partitions."};
inline const Integer partitions{"l2.partitions", Unit::count, {1, 8},
    "Groups of SMs and slices. A partition keeps copies of the others' lines that it uses."};
inline const Integer partition_run{"l2.partition_run", Unit::count, {1, 4096},
    "Consecutive SMs that are in the same partition."};
inline const Integer ways{"l2.ways", Unit::count, {1, 256},
    "Lines in a set of L2."};
inline const Real dirty_share{"l2.dirty_share", Unit::ratio, {0, 1},
    "The part of a set that may be dirty before its oldest dirty line is written back."};
inline const Integer partial_ways{"l2.partial_ways", Unit::count, {0, 256},
    "Lines of a set that may have partly written sectors before one is written back."};
inline const Integer interleave{"l2.interleave", Unit::bytes, {128, mebi},
    "Adjacent bytes that are in the same slice."};
inline const Integer page{"l2.page", Unit::bytes, {128, gibi},
    "Adjacent bytes that have their home in the same partition."};
inline const Integer hit_latency{"l2.hit_latency", Unit::cycles, some_delay,
    "The round trip from an SM's port to the nearest slice."};
inline const Integer latency_spread{"l2.latency_spread", Unit::cycles, any_delay,
    "What the most distant slice of the SM's own partition adds to l2.hit_latency."};
inline const Integer far_latency{"l2.far_latency", Unit::cycles, any_delay,
    "What going on to another partition adds to the round trip."};
inline const Real slice_bandwidth{"l2.slice_bandwidth", Unit::bytes_per_cycle, any_bandwidth,
    "The rate at which one slice reads out data."};
inline const Real flit_interval{"l2.flit_interval", Unit::cycles, any_delay,
    "Between flits that a slice takes in."};
inline const Integer multicast{"l2.multicast", Unit::count, {1, 4096},
    "Waiting reads of the same sectors that a slice serves as one."};
inline const Integer multicast_lines{"l2.multicast_lines", Unit::count, {1, 256},
    "Lines for which a slice can be gathering the reads of a multicast at once."};
inline const Real link_rate{"l2.link_rate", Unit::count, any_bandwidth,
    "Flits that can cross between the partitions in a cycle, in all."};
inline const Real atomic_interval{"l2.atomic_interval", Unit::cycles, any_delay,
    "Between atomics on the same sector. Lanes on one word take turns."};
inline const Real float_atomic_interval{"l2.float_atomic_interval", Unit::cycles, any_delay,
    "Between floating-point atomics on the same sector."};
inline const Real rewrite_interval{"l2.rewrite_interval", Unit::cycles, any_delay,
    "Between partial writes to the same sectors."};
inline const Integer max_misses{"l2.max_misses", Unit::count, {1, 65536},
    "Accesses that a slice may have waiting for DRAM before it stalls."};
}  // namespace l2

namespace dram {
inline const Integer latency{"dram.latency", Unit::cycles, any_delay,
    "What a read from an open DRAM row adds to the latency of an L2 hit."};
inline const Integer access_bytes{"dram.access_bytes", Unit::bytes, {32, 128},
    "The least that is read from DRAM, rounded down to 32, 64 or 128 aligned bytes."};
inline const Integer interleave{"dram.interleave", Unit::bytes, {128, mebi},
    "Adjacent bytes that are in the same channel."};
inline const Integer banks{"dram.banks", Unit::count, {1, 1024},
    "Banks in a channel. Each can have one row open."};
inline const Integer row_bytes{"dram.row_bytes", Unit::bytes, {128, mebi},
    "The size of a bank's row."};
inline const Integer queue{"dram.queue", Unit::count, {1, 4096},
    "Waiting accesses among which a channel's scheduler chooses."};
inline const Integer activate{"dram.activate", Unit::cycles, any_delay,
    "From opening a row to using it (tRCD)."};
inline const Integer precharge{"dram.precharge", Unit::cycles, any_delay,
    "The time to close a row (tRP)."};
inline const Integer row_cycle{"dram.row_cycle", Unit::cycles, any_delay,
    "Between the openings of rows in one bank (tRC)."};
inline const Integer row_timeout{"dram.row_timeout", Unit::cycles, {0, 1e9},
    "How long a row that is not in use stays open."};
inline const Real activate_interval{"dram.activate_interval", Unit::cycles, any_delay,
    "Between the openings of rows in one channel (tRRD, tFAW)."};
inline const Integer turnaround{"dram.turnaround", Unit::cycles, any_delay,
    "The time that the bus loses in turning from reads to writes, or back."};
inline const Integer refresh{"dram.refresh", Unit::cycles, any_delay,
    "How long a bank is away for each refresh."};
inline const Integer refresh_interval{"dram.refresh_interval", Unit::cycles, {1, 1e7},
    "Between the refreshes of a bank. The banks take turns."};
inline const Real efficiency{"dram.efficiency", Unit::ratio, {0.01, 1},
    "The share of the bus's cycles that can carry data."};
}  // namespace dram

}  // namespace warpsim::config
// clang-format on
