#include "sim/checks/order.h"

#include <algorithm>
#include <utility>

namespace warpsim::checks {
namespace {

// In Knowledge, a block's actors are its warps, and then the block as a whole.
constexpr unsigned whole_block = 32;
uint64_t actor(uint32_t block, unsigned warp) { return uint64_t{block} * 2 * whole_block + warp; }

}  // namespace

void Grids::start(Grid grid) {
  grid.first_block = next_block_;
  next_block_ += static_cast<uint32_t>(grid.shape.count());
  grids_.push_back(std::move(grid));
  ++running_;
}

bool Grids::end(uint64_t id, const StreamOrder& streams) {
  grids_[&running(id) - grids_.data()].ended_before = next_block_;
  const auto has_rival = [&](const Grid& grid) { return streams.has_rival(*grid.work); };
  if (--running_ != 0 || std::any_of(grids_.rbegin(), grids_.rend(), has_rival)) return false;
  grids_.clear();
  next_block_ = 0;
  return true;
}

const Grids::Grid& Grids::running(uint64_t id) const {
  return *std::find_if(grids_.rbegin(), grids_.rend(), [&](const Grid& grid) { return grid.id == id; });
}

const Grids::Grid& Grids::of(uint32_t block) const {
  return *std::prev(std::ranges::upper_bound(grids_, block, {}, &Grid::first_block));
}

bool Grids::precedes(uint32_t earlier, uint32_t later) const {
  const Grid& first = of(earlier);
  const Grid& second = of(later);
  if (first.ended_before > second.first_block) return false;
  return first.work->signals || second.work->signals || first.work->precedes(*second.work);
}

void Order::start_block(uint32_t block, uint32_t first_of_grid, size_t warps) {
  block_ = block;
  first_of_grid_ = first_of_grid;
  started_ = settled_ = ++now_;
  if (!block_releases_.empty()) block_releases_.clear();
  warps_.resize(warps);
  for (Warp& warp : warps_) warp = {.synced = settled_, .lanes = std::move(warp.lanes)};
}

bool Order::precedes_by_sync(const Stamp& earlier, unsigned thread) const {
  const Warp& warp = warps_[thread / isa::warp_size];
  if (earlier.block == block_ && earlier.warp() == thread / isa::warp_size) {
    if (earlier.time < warp.synced) return true;
    if (warp.lanes && earlier.time < (*warp.lanes)[thread % isa::warp_size][earlier.thread() % isa::warp_size])
      return true;
  }
  if (earlier.block < first_of_grid_ && grids_.precedes(earlier.block, block_)) return true;
  if (!earlier.writes() && earlier.time < warp.known_reads.time_of(actor(earlier.block, whole_block))) return true;
  if (warp.known.empty()) return false;
  const uint32_t block_time = warp.known.time_of(actor(earlier.block, whole_block));
  // The atomic that announces a release comes after its fence, but is no less certain to have happened.
  if (block_time != 0 && earlier.strength() >= Strength::block) return true;
  return earlier.time < block_time || earlier.time < warp.known.time_of(actor(earlier.block, earlier.warp()));
}

void Order::sync_lanes(unsigned warp, isa::LaneMask lanes, isa::LaneMask alive) {
  Warp& state = warps_[warp];
  ++now_;
  if ((alive & ~lanes) == 0) {
    state.synced = now_;
    return;
  }
  if (!state.lanes) state.lanes = std::make_unique<LaneTimes>();
  std::array<uint32_t, isa::warp_size> heard{};
  isa::for_each_bit(lanes, [&](unsigned lane) {
    for (unsigned other = 0; other < isa::warp_size; ++other)
      heard[other] = std::max(heard[other], (*state.lanes)[lane][other]);
  });
  isa::for_each_bit(lanes, [&](unsigned lane) { heard[lane] = now_; });
  isa::for_each_bit(lanes, [&](unsigned lane) { (*state.lanes)[lane] = heard; });
}

// A fence covers what other warps of the block hand on after a barrier, as in: fence, barrier, one thread's atomic.
bool Order::open_barrier(uint32_t arrived, uint32_t waiting, uint32_t live) {
  const bool of_all = (live & ~waiting) == 0 && arrived == waiting;
  Knowledge known;
  Knowledge known_reads;
  Knowledge for_device;
  isa::for_each_bit(arrived, [&](unsigned warp) {
    known.join(warps_[warp].known);
    known_reads.join(warps_[warp].known_reads);
    for_device.join(warps_[warp].for_device);
    if (!of_all) known.raise(actor(block_, warp), warps_[warp].arrived);
  });
  ++now_;
  if (of_all) settled_ = now_;
  isa::for_each_bit(waiting, [&](unsigned index) {
    Warp& warp = warps_[index];
    warp.synced = now_;
    warp.known = known;
    warp.known_reads = known_reads;
    warp.for_device = for_device;
    warp.for_block.join(for_device);
  });
  return of_all;
}

void Order::fence(unsigned warp, bool of_device) {
  Warp& state = warps_[warp];
  state.for_block.join(state.known);
  state.for_block.raise(actor(block_, whole_block), settled_);
  state.for_block.raise(actor(block_, warp), ++now_);
  if (of_device) state.for_device = state.for_block;
}

void Order::release(unsigned warp, uint64_t address, bool to_device) {
  const Warp& state = warps_[warp];
  block_releases_[address].all.join(state.for_block);
  if (to_device && !state.for_device.empty()) {
    Release& released = device_releases_[address];
    released.all.join(state.for_device);
    released.reads.join(state.known_reads);
  }
}

void Order::release_reads(unsigned warp, uint64_t address) {
  Knowledge& own = warps_[warp].known_reads;
  if (settled_ != started_) own.raise(actor(block_, whole_block), settled_);
  if (!own.empty()) device_releases_[address].reads.join(own);
}

void Order::acquire(unsigned warp, uint64_t address) {
  for (const Releases* releases : {&device_releases_, &block_releases_}) {
    const auto found = releases->find(address);
    if (found == releases->end()) continue;
    warps_[warp].known.join(found->second.all);
    warps_[warp].known_reads.join(found->second.reads);
  }
}

}  // namespace warpsim::checks
