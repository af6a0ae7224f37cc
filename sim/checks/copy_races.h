// Finds races between launches and the host's copies and fills on other streams, whichever came first in this run.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "sim/checks/findings.h"
#include "sim/checks/races.h"
#include "sim/checks/stream_order.h"

namespace warpsim::checks {

class CopyRaces {
 public:
  CopyRaces(const exec::Memory& memory, const DeviceRaces& device, Findings& findings)
      : memory_(memory), device_(device), findings_(findings) {}

  // The host reads or writes these bytes. That counts only if a task does it.
  void copy(uint64_t address, uint64_t bytes, bool writes);
  // Of global memory. `pc` is the place to name.
  void access(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint) {
    if (!read_.empty() || !written_.empty()) check_access(execution, pc, footprint);
  }
  void freed(const exec::Allocation& allocation);

 private:
  struct Copied {
    uint64_t end;
    std::shared_ptr<const Work> task;
  };
  using Ranges = std::map<uint64_t, Copied>;  // By start. They do not overlap.

  static Ranges::iterator first_past(Ranges& ranges, uint64_t address);
  static void erase(Ranges& ranges, uint64_t start, uint64_t end);
  void check_copy(const exec::Allocation& allocation, uint64_t address, uint64_t bytes, bool writes);
  void check_access(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint);
  void check_span(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint);
  void report(const Party& party, uint64_t address, bool copy_writes, const exec::Warp* running);

  const exec::Memory& memory_;
  const DeviceRaces& device_;
  Findings& findings_;
  // What tasks have touched, where work that is still to run may not come after them.
  Ranges read_;
  Ranges written_;
  std::shared_ptr<const Work> last_task_;  // A task may copy many rows.
  bool last_has_rival_ = false;
};

}  // namespace warpsim::checks
