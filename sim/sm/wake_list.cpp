#include "sim/sm/wake_list.h"

namespace warpsim::sm {

WakeList::Due WakeList::next_of(WarpSet warps, Cycle floor) {
  Due due;
  isa::for_each_bit(warps & scheduled_, [&](unsigned place) {
    const Cycle cycle = std::max({floor, ready_at_[place], opens_at_[static_cast<size_t>(unit_of(place))]});
    if (cycle < due.cycle) due = {cycle, 0};
    if (cycle == due.cycle) due.warps |= WarpSet{1} << place;
  });
  return due;
}

WarpSet WakeList::ready_before(Cycle end) const {
  WarpSet warps = 0;
  isa::for_each_bit(scheduled_, [&](unsigned place) { warps |= WarpSet{ready_at_[place] < end} << place; });
  return warps;
}

void WakeList::rebase(Cycle now) {
  epoch_ = now;
  isa::for_each_bit(scheduled_, [&](unsigned place) { schedule(place, ready_at_[place], unit_of(place)); });
}

}  // namespace warpsim::sm
