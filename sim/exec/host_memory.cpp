#include "sim/exec/host_memory.h"

#include <sys/sysinfo.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace warpsim::exec {

// The files are those of cgroups(7), in its versions 2 and 1. A group with no cap has "max", or no file.
uint64_t control_group_cap(std::istream& groups, const std::filesystem::path& mount) {
  uint64_t cap = UINT64_MAX;
  for (std::string id, controllers, group;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (!controllers.empty() && controllers != "memory") continue;
    std::filesystem::path folder = mount / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(group)) {
      folder /= part.relative_path();
      std::ifstream file(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (uint64_t bytes = 0; file >> bytes) cap = std::min(cap, bytes);
    }
  }
  return cap;
}

uint64_t host_memory_bytes() {
  struct sysinfo host{};
  sysinfo(&host);
  std::ifstream groups("/proc/self/cgroup");
  return std::min(uint64_t{host.totalram} * host.mem_unit, control_group_cap(groups, "/sys/fs/cgroup")) +
         uint64_t{host.totalswap} * host.mem_unit;
}

}  // namespace warpsim::exec
