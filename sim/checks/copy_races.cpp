#include "sim/checks/copy_races.h"

#include <fmt/core.h>

#include <iterator>
#include <optional>
#include <utility>

namespace warpsim::checks {
namespace {

// A host may use copies to signal to a kernel that is running. And a copy to part of an image is noted for all of it.
bool may_race(const Grids::Grid& grid, const Work& task) {
  return !grid.work->signals && !grid.code->uses_surfaces() && !grid.work->precedes(task) && !task.precedes(*grid.work);
}

// A host may watch a counter that a kernel raises with atomics.
bool clashes(const Stamp& access, bool copy_writes) {
  return copy_writes || (access.writes() && access.is(Strength::plain));
}

}  // namespace

void CopyRaces::copy(uint64_t address, uint64_t bytes, bool writes) {
  const std::shared_ptr<Work>& task = device_.streams.acting();
  const exec::Allocation* const allocation = memory_.find(address);
  if (task == nullptr || allocation == nullptr || bytes == 0) return;
  check_copy(*allocation, address, bytes, writes);
  if (std::exchange(last_task_, task) != task) last_has_rival_ = device_.streams.has_rival(*task);
  if (!last_has_rival_) return;
  Ranges& ranges = writes ? written_ : read_;
  erase(ranges, address, address + bytes);
  ranges[address] = {address + bytes, task};
}

void CopyRaces::freed(const exec::Allocation& allocation) {
  for (Ranges* ranges : {&read_, &written_}) erase(*ranges, allocation.address, allocation.address + allocation.size);
}

// The first that ends after the address.
CopyRaces::Ranges::iterator CopyRaces::first_past(Ranges& ranges, uint64_t address) {
  const auto next = ranges.upper_bound(address);
  return next != ranges.begin() && std::prev(next)->second.end > address ? std::prev(next) : next;
}

// Those that overlap go whole, which can only hide a race.
void CopyRaces::erase(Ranges& ranges, uint64_t start, uint64_t end) {
  if (start != end) ranges.erase(first_past(ranges, start), ranges.lower_bound(end));
}

void CopyRaces::check_copy(const exec::Allocation& allocation, uint64_t address, uint64_t bytes, bool writes) {
  const auto history = device_.histories.find(&allocation);
  if (history == device_.histories.end()) return;
  const uint64_t start = region_start(allocation);
  std::optional<uint32_t> block;  // Neighbouring elements are mostly one block's.
  bool is_rival = false;
  history->second.for_each_stamp(address - start, bytes, [&](const Stamp& stamp, uint64_t offset) {
    if (std::exchange(block, stamp.block) != stamp.block)
      is_rival = may_race(device_.grids.of(stamp.block), *device_.streams.acting());
    if (is_rival && clashes(stamp, writes)) report({device_.grids, stamp}, start + offset, writes, nullptr);
  });
}

void CopyRaces::check_access(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint) {
  constexpr uint64_t widest_in_one_go = 4096;  // Wider ones may span very many rows of a copy.
  if (footprint.extent() <= widest_in_one_go) return check_span(execution, pc, footprint);
  isa::for_each_bit(footprint.lanes, [&](unsigned lane) {
    check_span(execution, pc,
               {.lowest = footprint.lowest + footprint.offset(lane),
                .lanes = 1U << lane,
                .kind = footprint.kind,
                .bytes = footprint.bytes});
  });
}

void CopyRaces::check_span(const exec::Execution& execution, uint32_t pc, const isa::Footprint& footprint) {
  const exec::Block& block = execution.warp.block();
  for (const bool copy_writes : {true, false}) {
    Ranges& ranges = copy_writes ? written_ : read_;
    for (auto range = first_past(ranges, footprint.lowest);
         range != ranges.end() && range->first < footprint.lowest + footprint.extent(); ++range) {
      const Grids::Grid& grid = device_.grids.running(block.launch().grid_id());
      const Stamp stamp(grid.first_block + static_cast<uint32_t>(block.index()), 0, execution.warp.index(),
                        footprint.kind != isa::Footprint::Kind::load, (*grid.code)[execution.pc].strength, pc);
      if (!clashes(stamp, copy_writes) || !may_race(grid, *range->second.task)) continue;
      isa::for_each_bit(footprint.lanes, [&](unsigned lane) {
        const uint64_t address = footprint.lowest + footprint.offset(lane);
        if (address < range->second.end && address + footprint.bytes > range->first)
          report({device_.grids, stamp.of_lane(lane)}, address, copy_writes, &execution.warp);
      });
    }
  }
}

void CopyRaces::report(const Party& party, uint64_t address, bool copy_writes, const exec::Warp* running) {
  findings_.add(Kind::data_race, party.place(), std::nullopt, 1, running, [&] {
    return Story{.what = fmt::format("this {} of {} races with {} on another stream", party.deed(),
                                     describe_global(memory_, address),
                                     copy_writes ? "a copy or fill of that memory" : "a copy from that memory"),
                 .thread = party.thread(),
                 .fix = "Put the copy and the launch on one stream, or order them with cudaStreamWaitEvent."};
  });
}

}  // namespace warpsim::checks
