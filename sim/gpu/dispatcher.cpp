#include "sim/gpu/dispatcher.h"

#include <algorithm>
#include <utility>

#include "sim/config/sm_parameters.h"

namespace warpsim::gpu {

Dispatcher::Dispatcher(const config::Config& config)
    : capacity_{static_cast<uint32_t>(config[config::sm::max_blocks]),
                static_cast<uint32_t>(config::warps_per_sm(config)), config[config::sm::registers]},
      latency_(config[config::launch::block_latency]),
      interval_(memory::to_ticks(config[config::launch::block_interval])),
      placement_(config::Policies<BlockPlacement>::make(config, block_placement)),
      needs_(config[config::launch::max_concurrent]),
      in_use_(config[config::sm::count]),
      carveouts_(in_use_.size()) {}

void Dispatcher::add(const Grid& grid) {
  grids_.insert(std::ranges::upper_bound(grids_, grid.priority, {}, &Grid::priority), grid);
  needs_[grid.launch->slot] = grid.needs;
  next_cycle_ = std::min(next_cycle_, grid.start);
}

void Dispatcher::block_ended(uint32_t sm, const sm::BlockEnd& end) {
  releases_.push({end.cycle + latency_, sm, releases_made_++, needs_[end.launch->slot]});
  next_cycle_ = std::min(next_cycle_, end.cycle + latency_);
}

Cycle Dispatcher::next_cycle() const { return grids_.empty() ? memory::never : next_cycle_; }

bool Dispatcher::fits(const Grid& grid, uint32_t sm) const {
  const Resources& used = in_use_[sm];
  const Resources after = used + grid.needs;
  // Registers may be left over in each sub-core, yet too few there for a warp. Occupancy allows for that, so it has the
  // last word on an SM whose blocks are all like this one.
  const bool all_alike = used.registers == used.blocks * grid.needs.registers;
  return after.blocks <= capacity_.blocks && after.warps <= capacity_.warps && after.registers <= capacity_.registers &&
         after.shared_bytes <= (used.blocks == 0 ? grid.carveout : carveouts_[sm]) &&
         (!all_alike || after.blocks <= grid.blocks_per_sm);
}

// Gives one of the candidates the grid's next block.
uint32_t Dispatcher::take_sm(const Grid& grid) {
  const size_t chosen = placement_->pick(candidates_, in_use_, grid.next_block);
  if (chosen >= candidates_.size()) config::broken_policy("launch.placement picked no candidate's position");
  const uint32_t sm = candidates_[chosen];
  if (in_use_[sm].blocks == 0) carveouts_[sm] = grid.carveout;
  in_use_[sm] = in_use_[sm] + grid.needs;
  candidates_.erase(candidates_.begin() + static_cast<ptrdiff_t>(chosen));
  if (fits(grid, sm)) candidates_.push_back(sm);
  return sm;
}

// A launch hands out all its blocks before the next of its priority hands out any.
Dispatcher::Grid* Dispatcher::current_grid(Cycle now) {
  const auto grid = std::ranges::find_if(grids_, [&](const Grid& each) { return each.start <= now; });
  if (grid == grids_.end()) return nullptr;
  if (std::exchange(candidates_for_, grid->launch->number) != grid->launch->number) {
    release_until(now, *grid);
    candidates_.clear();
    for (uint32_t sm = 0; sm < in_use_.size(); ++sm) {
      if (fits(*grid, sm)) candidates_.push_back(sm);
    }
  }
  return &*grid;
}

void Dispatcher::release_until(Cycle now, const Grid& grid) {
  for (; !releases_.empty() && releases_.top().cycle <= now; releases_.pop()) {
    const auto& [cycle, sm, order, freed] = releases_.top();
    const bool was_candidate = fits(grid, sm);
    in_use_[sm] = in_use_[sm] - freed;
    if (!was_candidate && fits(grid, sm)) candidates_.push_back(sm);
  }
}

// When a block next ends or a launch starts.
Cycle Dispatcher::next_change(Cycle now) const {
  Cycle next = releases_.empty() || releases_.top().cycle <= now ? memory::never : releases_.top().cycle;
  for (const Grid& grid : grids_) {
    if (grid.start > now) next = std::min(next, grid.start);
  }
  return next;
}

void Dispatcher::dispatch(memory::Window window, const std::function<void(uint32_t, const sm::BlockStart&)>& place) {
  Cycle now = std::max(window.begin, rate_.free());
  while (now < window.end && !grids_.empty()) {
    Grid* grid = current_grid(now);
    if (grid != nullptr) release_until(now, *grid);
    if (grid == nullptr || candidates_.empty()) {
      now = next_change(now);
      continue;
    }

    const uint32_t sm = take_sm(*grid);
    place(sm, {rate_.take(now, interval_), grid->launch, grid->next_block++});
    if (grid->next_block == grid->blocks) grids_.erase(grids_.begin() + (grid - grids_.data()));
    now = rate_.free();
  }
  next_cycle_ = grids_.empty() ? memory::never : now;
}

}  // namespace warpsim::gpu
