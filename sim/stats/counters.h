// The counters of a timed launch. A sector is 32 bytes. Names follow Nsight Compute's where it has the same thing.
#pragma once

#include "sim/stats/counter.h"

namespace warpsim::stats {

inline const Counter sm_active_cycles{"sm_active_cycles_sum", "Cycles with a warp resident, summed over the SMs."};
inline const Counter branches{"branches", "Branch instructions executed."};
inline const Counter divergent_branches{"divergent_branches", "Branches at which a warp's lanes went different ways."};
inline const Counter register_bank_conflicts{"register_bank_conflicts", "Cycles lost waiting for a register bank."};
inline const Counter instruction_cache_misses{"instruction_cache_misses",
                                              "Lines of code that an SM's instruction cache had to fetch."};

inline const Counter global_load_requests{"global_load_requests", "Warp-wide loads from global memory."};
inline const Counter global_load_sectors{"global_load_sectors", "Sectors that global loads touched."};
inline const Counter global_store_requests{"global_store_requests", "Warp-wide stores to global memory."};
inline const Counter global_store_sectors{"global_store_sectors", "Sectors that global stores touched."};
inline const Counter global_ideal_sectors{"global_ideal_sectors",
                                          "Sectors that global loads and stores would touch if perfectly coalesced."};
inline const Counter global_atomic_requests{"global_atomic_requests", "Warp-wide atomics on global memory."};
inline const Counter global_atomic_sectors{"global_atomic_sectors", "Sectors that global atomics touched."};
inline const Counter local_load_sectors{"local_load_sectors", "Sectors read from local memory: spills and arrays."};
inline const Counter local_store_sectors{"local_store_sectors", "Sectors written to local memory."};

inline const Counter shared_requests{"shared_requests", "Warp-wide accesses to shared memory."};
inline const Counter shared_wavefronts{"shared_wavefronts", "Passes over the shared-memory banks."};
inline const Counter shared_bank_conflicts{"shared_bank_conflicts", "Extra passes due to words in the same bank."};

inline const Counter constant_requests{"constant_requests",
                                       "Constant operands, and distinct addresses in constant loads."};
inline const Counter constant_misses{"constant_misses", "Constant requests that missed a first-level cache."};
inline const Counter texture_requests{"texture_requests", "Warp-wide texture and surface accesses."};
inline const Counter texture_sectors{
    "texture_sectors", "Sectors that texture and surface accesses touched, counted for each group of four lanes."};
inline const Counter texture_misses{"texture_misses", "Texture sectors that L1 did not hold."};

inline const Counter l1_hits{"l1_hit_sectors", "Sectors that L1 held, or was already fetching."};
inline const Counter l1_misses{"l1_miss_sectors", "Sectors that L1 neither held nor was fetching."};
inline const Counter l2_hits{"l2_hit_sectors", "Sectors that L2 served without reading DRAM; writes are among them."};
inline const Counter l2_misses{"l2_miss_sectors", "Sectors that L2 had to read from DRAM."};
inline const Counter l2_write_sectors{"l2_write_sectors", "Sectors of stores and atomics that reached L2."};
inline const Counter l2_write_flits{"l2_write_flits",
                                    "Flits that brought stores and atomics to L2. Parts of sectors take extra ones."};
inline const Counter dram_read_bytes{"dram_read_bytes", "Bytes read from DRAM."};
inline const Counter dram_write_bytes{"dram_write_bytes", "Bytes written back to DRAM."};
inline const Counter dram_row_hits{"dram_row_hits", "DRAM accesses to a row that was open."};
inline const Counter dram_row_misses{"dram_row_misses", "DRAM accesses that had to open their row."};

// 0 when there is nothing to take a share of.
inline double percent(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

inline const Metric branch_efficiency_pct{
    "branch_efficiency_pct", "Branches at which all of a warp's lanes went the same way.",
    [](const Counts& n) { return 100 - percent(n[divergent_branches], n[branches]); }};
inline const Metric coalescing_efficiency_pct{
    "coalescing_efficiency_pct", "Sectors that global loads and stores needed, of those that they touched.",
    [](const Counts& n) {
      const uint64_t touched = n[global_load_sectors] + n[global_store_sectors];
      return touched == 0 ? 100 : percent(n[global_ideal_sectors], touched);
    }};
inline const Metric constant_hit_pct{
    "constant_hit_pct", "Constant reads that hit a first-level cache.",
    [](const Counts& n) { return percent(n[constant_requests] - n[constant_misses], n[constant_requests]); }};
inline const Metric texture_hit_pct{"texture_hit_pct", "Texture sectors that hit.", [](const Counts& n) {
                                      return percent(n[texture_sectors] - n[texture_misses], n[texture_sectors]);
                                    }};
inline const Metric l1_hit_pct{"l1_hit_pct", "Sectors that hit in L1: global, local and texture.",
                               [](const Counts& n) { return percent(n[l1_hits], n[l1_hits] + n[l1_misses]); }};
inline const Metric l2_hit_pct{"l2_hit_pct", "Sectors that hit in L2.",
                               [](const Counts& n) { return percent(n[l2_hits], n[l2_hits] + n[l2_misses]); }};
inline const Metric l2_sectors{"l2_sectors", "Sectors that the SMs asked of L2.",
                               [](const Counts& n) { return static_cast<double>(n[l2_hits] + n[l2_misses]); }};

}  // namespace warpsim::stats
