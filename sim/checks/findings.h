// Collects the checker's findings, one for each place, and words them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "sim/exec/memory.h"
#include "sim/exec/warp.h"
#include "sim/report/finding.h"

namespace warpsim::checks {

enum class Kind : uint8_t { data_race, unset_value, wrong_mask, out_of_bounds, leak };

std::string_view name_of(Kind kind);
// As it is in the source.
std::string name_of(const isa::SharedVariable& variable);

// An instruction of a kernel.
struct Place {
  const isa::Kernel* kernel = nullptr;
  uint32_t pc = 0;

  auto operator<=>(const Place&) const = default;
};

struct Thread {
  isa::Dim3 block;
  isa::Dim3 position;

  static Thread of(const exec::Warp& warp, unsigned lane);
  static Thread of(const exec::Block& block, unsigned number);
};

// What to say the first time.
struct Story {
  std::string what;
  Thread thread;
  std::string other_what;  // If there is another place.
  std::optional<Thread> other_thread;
  std::string fix;
};

class Findings {
 public:
  // Counts `threads` more cases. `running` is for the debugger, and null if no warp is.
  void add(Kind kind, Place place, std::optional<Place> other, uint64_t threads, const exec::Warp* running,
           const std::function<Story()>& tell);
  // Those that have been counted since the last call, with that count.
  std::vector<report::Finding> take_news();

 private:
  using Key = std::tuple<Kind, Place, std::optional<Place>>;

  std::vector<report::Finding> findings_;
  std::map<Key, size_t> index_;
};

report::Finding::Side side_at(Place place, const Thread& thread);
// As a compiler would put it, with no line break at the end.
std::string to_text(const report::Finding& finding);
// Such as "shared memory at byte 132 of tile" or "global memory at byte 8 of an allocation (400 bytes at 0x…)".
std::string describe_address(const exec::Warp& warp, isa::Space space, uint64_t address);
std::string describe_global(const exec::Memory& memory, uint64_t address);

}  // namespace warpsim::checks
