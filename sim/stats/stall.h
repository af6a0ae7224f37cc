// Why a warp did not issue. Each cycle of each resident warp has exactly one reason. The names are Nsight Compute's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace warpsim::stats {

enum class Stall : uint8_t {
  selected,
  not_selected,
  wait,
  short_scoreboard,
  long_scoreboard,
  math_pipe_throttle,
  dispatch_stall,
  mio_throttle,
  lg_throttle,
  tex_throttle,
  barrier,
  membar,
  branch_resolving,
  no_instruction,
  imc_miss,
  sleeping,
  drain,
  misc,
};

struct StallName {
  std::string_view name;
  std::string_view meaning;
};

inline constexpr std::array stall_names{
    StallName{"selected", "issuing an instruction"},
    StallName{"not_selected", "ready, but another warp was chosen"},
    StallName{"wait", "waiting for an arithmetic result"},
    StallName{"short_scoreboard", "waiting for shared memory or a slow unit"},
    StallName{"long_scoreboard", "waiting for global, local or texture memory"},
    StallName{"math_pipe_throttle", "its arithmetic unit is busy"},
    StallName{"dispatch_stall", "register banks or result buses are busy"},
    StallName{"mio_throttle", "the shared-memory and constant queue is full"},
    StallName{"lg_throttle", "the queue to global memory is full"},
    StallName{"tex_throttle", "the texture queue is full"},
    StallName{"barrier", "waiting for other warps at a barrier"},
    StallName{"membar", "waiting at a fence for its stores"},
    StallName{"branch_resolving", "working out where a branch goes"},
    StallName{"no_instruction", "waiting for its code to be fetched"},
    StallName{"imc_miss", "waiting for a constant"},
    StallName{"sleeping", "asleep, or held back by the scheduler"},
    StallName{"drain", "finished, with stores still to send"},
    StallName{"misc", "anything else"},
};

// Warp-cycles by reason.
struct Stalls {
  std::array<uint64_t, stall_names.size()> cycles{};

  uint64_t& operator[](Stall reason) { return cycles[static_cast<size_t>(reason)]; }
  uint64_t operator[](Stall reason) const { return cycles[static_cast<size_t>(reason)]; }
  [[nodiscard]] uint64_t total() const { return std::accumulate(cycles.begin(), cycles.end(), uint64_t{0}); }
  Stalls& operator+=(const Stalls& other) {
    for (size_t i = 0; i < cycles.size(); ++i) cycles[i] += other.cycles[i];
    return *this;
  }
  bool operator==(const Stalls&) const = default;
};

}  // namespace warpsim::stats
