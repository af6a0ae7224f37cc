// Finds memory that a program allocates and never frees, and the line that allocated it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/exec/memory.h"
#include "sim/exec/observer.h"
#include "sim/report/finding.h"

namespace warpsim::checks {

class Leaks final : public exec::Observer {
 public:
  explicit Leaks(const exec::Memory& memory) : memory_(memory) {}

  void before(const exec::Execution& execution) override;
  void allocated(const exec::Allocation& allocation) override;
  void freed(const exec::Allocation& allocation) override { live_.erase(allocation.serial); }

  // For what is allocated now: one for each place.
  [[nodiscard]] std::vector<report::Finding> findings() const;

 private:
  struct Birth {
    uint64_t bytes = 0;
    std::vector<void*> host_calls;                     // Return addresses, innermost first,
    std::optional<report::Finding::Side> device_call;  // or else this.
  };

  const exec::Memory& memory_;
  std::map<uint32_t, Birth> live_;  // By serial.
  std::optional<report::Finding::Side> last_call_;
  std::optional<report::Finding::Side> last_malloc_;
};

}  // namespace warpsim::checks
