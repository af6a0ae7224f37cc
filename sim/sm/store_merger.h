// A store that closely follows another to the same sectors rides on it, and costs the crossbar and L2 nothing. That is
// what makes it cheap to write a structure a member at a time.
//
// Hardware merges with the store just before in the SM's order. That order keeps a warp's stores together more than
// the order of issue does, so here the warp's own previous store counts too, if it is not far back.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/config/sm_parameters.h"
#include "sim/sm/coalescer.h"

namespace warpsim::sm {

class StoreMerger {
 public:
  explicit StoreMerger(const config::Config& config)
      : most_lines_(config[config::l1::merge_lines]),
        reach_(config[config::l1::merge_reach]),
        window_(config[config::l1::merge_window]),
        previous_(config::warps_per_sm(config)) {}

  // Marks the lines that merge. `id` tells the store from the others in flight.
  void issue(uint32_t warp, uint32_t id, std::span<memory::LineAccess> lines, memory::Cycle now) {
    if (lines.size() > most_lines_) lines = {};
    if (stores_ - previous_[warp].number <= reach_) mark(previous_[warp], lines, now);
    if (last_warp_ != warp) mark(previous_[last_warp_], lines, now);
    last_warp_ = warp;
    previous_[warp].lines.assign(lines.begin(), lines.end());
    previous_[warp].number = ++stores_;
    previous_[warp].id = id;
    previous_[warp].open_until = memory::never;
  }

  void depart(uint32_t warp, uint32_t id, memory::Cycle cycle) {
    if (previous_[warp].id == id) previous_[warp].open_until = cycle + window_;
  }

 private:
  struct Store {
    Lines lines;
    memory::Cycle open_until = 0;
    uint64_t number = 0;
    uint32_t id = 0;
  };

  static void mark(const Store& earlier, std::span<memory::LineAccess> lines, memory::Cycle now) {
    if (earlier.open_until < now) return;
    for (memory::LineAccess& line : lines) {
      const auto twin = std::ranges::find(earlier.lines, line.line, &memory::LineAccess::line);
      line.merged |= twin != earlier.lines.end() && (twin->sectors & line.sectors) != 0;
    }
  }

  size_t most_lines_;
  uint64_t reach_;
  memory::Cycle window_;
  uint64_t stores_ = 0;
  uint32_t last_warp_ = 0;
  std::vector<Store> previous_;  // By warp slot.
};

}  // namespace warpsim::sm
