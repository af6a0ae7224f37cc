// How much memory this process can fill before Linux kills it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>

namespace warpsim::exec {

// The machine's memory, or less under a cap such as Docker and Slurm set, and its swap.
uint64_t host_memory_bytes();

// The lowest cap of the control groups listed, as in /proc/self/cgroup, and of those above them. UINT64_MAX for none.
uint64_t control_group_cap(std::istream& groups, const std::filesystem::path& mount);

}  // namespace warpsim::exec
