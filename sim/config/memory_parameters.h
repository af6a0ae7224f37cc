// The timing of the memory hierarchy, from L1 to DRAM.
#pragma once

#include "sim/config/device_parameters.h"

namespace warpsim::config {

inline constexpr Range any_delay{0, 100000};
inline constexpr Range some_delay{1, 100000};
inline constexpr Range any_bandwidth{0.01, 100000};

namespace l1 {
inline const Integer ways{"l1.ways", Unit::count, {1, 256}, "Lines in a set."};
inline const Integer max_reads{"l1.max_reads", Unit::count, {1, 65536}, "Lines that an SM may be fetching at once."};
inline const Integer max_writes{"l1.max_writes", Unit::count, {1, 65536},
                                "Lines that an SM may have written and L2 not yet acknowledged."};
}  // namespace l1

namespace crossbar {
inline const Real send_bandwidth{"crossbar.send_bandwidth", Unit::bytes_per_cycle, any_bandwidth,
                                 "From an SM. A request takes at least a cycle."};
inline const Real receive_bandwidth{"crossbar.receive_bandwidth", Unit::bytes_per_cycle, any_bandwidth, "To an SM."};
inline const Integer header_bytes{"crossbar.header_bytes", Unit::bytes, {0, 1024},
                                  "What a request takes on the way out, besides its data."};
inline const Integer send_buffer{"crossbar.send_buffer", Unit::cycles, any_delay,
                                 "How far an SM's requests may back up before its L1 stalls."};
}  // namespace crossbar

namespace l2 {
inline const Integer slices{"l2.slices", Unit::count, {1, 1024}, "Independent parts, chosen by address."};
inline const Integer partitions{"l2.partitions", Unit::count, {1, 8},
                                "Groups of SMs and slices. A partition keeps copies of the others' lines that it uses."};
inline const Integer ways{"l2.ways", Unit::count, {1, 256}, "Lines in a set."};
inline const Real dirty_share{"l2.dirty_share", Unit::ratio, {0, 1},
                              "The part of a set that may be dirty before its oldest dirty line is written back."};
inline const Integer interleave{"l2.interleave", Unit::bytes, {128, mebi}, "Adjacent bytes in one slice."};
inline const Integer hit_latency{"l2.hit_latency", Unit::cycles, some_delay,
                                 "From an SM's port to a slice of its own partition and back."};
inline const Integer far_latency{"l2.far_latency", Unit::cycles, any_delay, "More, to another partition and back."};
inline const Real slice_bandwidth{"l2.slice_bandwidth", Unit::bytes_per_cycle, any_bandwidth, "Of one slice."};
inline const Real request_interval{"l2.request_interval", Unit::cycles, any_delay,
                                   "The least time that a slice spends on a request."};
inline const Real link_bandwidth{"l2.link_bandwidth", Unit::bytes_per_cycle, any_bandwidth,
                                 "From one slice to the other partitions."};
inline const Real partial_write_interval{"l2.partial_write_interval", Unit::cycles, any_delay,
                                         "A slice's time for each sector that is written only in part."};
inline const Real atomic_interval{"l2.atomic_interval", Unit::cycles, any_delay,
                                  "A slice's time for an atomic on one sector. Lanes on one word take turns."};
inline const Integer atomic_latency{"l2.atomic_latency", Unit::cycles, any_delay, "What an atomic adds to a hit."};
inline const Integer max_misses{"l2.max_misses", Unit::count, {1, 65536},
                                "Accesses that a slice may have waiting for DRAM before it stalls."};
}  // namespace l2

namespace dram {
inline const Integer latency{"dram.latency", Unit::cycles, any_delay, "What a read of an open row adds to an L2 hit."};
inline const Integer access_bytes{"dram.access_bytes", Unit::bytes, {32, 128},
                                  "The least that is read: 32, 64 or 128 aligned bytes."};
inline const Integer interleave{"dram.interleave", Unit::bytes, {128, mebi}, "Adjacent bytes in one channel."};
inline const Integer banks{"dram.banks", Unit::count, {1, 1024}, "In a channel. Each has one row open."};
inline const Integer row_bytes{"dram.row_bytes", Unit::bytes, {128, mebi}, "A row of one bank."};
inline const Integer queue{"dram.queue", Unit::count, {1, 4096}, "Accesses among which a channel chooses."};
inline const Integer activate{"dram.activate", Unit::cycles, any_delay, "From opening a row to using it (tRCD)."};
inline const Integer precharge{"dram.precharge", Unit::cycles, any_delay, "Closing a row (tRP)."};
inline const Integer row_cycle{"dram.row_cycle", Unit::cycles, any_delay, "Between openings in one bank (tRC)."};
inline const Real activate_interval{"dram.activate_interval", Unit::cycles, any_delay,
                                    "Between openings in one channel (tRRD, tFAW)."};
inline const Integer turnaround{"dram.turnaround", Unit::cycles, any_delay, "Between a read and a write, either way."};
inline const Real refresh_share{"dram.refresh_share", Unit::ratio, {0, 0.9}, "The part of the time lost to refresh."};
}  // namespace dram

}  // namespace warpsim::config
