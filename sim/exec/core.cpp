#include "sim/exec/core.h"

#include <algorithm>
#include <numeric>

namespace warpsim::exec {

Core::Core(Environment& environment, uint32_t sm, Mode mode)
    : environment_(environment), sm_(sm), mode_(mode), observers_(environment.observers) {}

Core::Core(const Core& other, const Observers& observers)
    : environment_(other.environment_), sm_(other.sm_), mode_(Mode::functional), observers_(observers) {}

Block& Core::start_block(Launch& launch, uint64_t index, std::span<const uint16_t> slots) {
  // The storage of the block that ended last is the likeliest to be in the host's caches.
  const auto fitting =
      std::find_if(retired_.rbegin(), retired_.rend(), [&](const auto& block) { return block->fits(launch); });
  if (fitting != retired_.rend()) {
    std::swap(*fitting, retired_.back());
  } else {
    retired_.clear();
    retired_.push_back(std::make_unique<Block>(environment_));
  }
  blocks_.push_back(std::move(retired_.back()));
  retired_.pop_back();
  observed_ = !observers().empty();
  blocks_.back()->start(*this, launch, index, slots);
  notify(observers(), &Observer::block_started, *blocks_.back());
  return *blocks_.back();
}

Block& Core::start_copy(const Block& original) {
  Block& copy = start_block(original.launch(), original.index(), {});
  copy.copy_state(original);
  return copy;
}

void Core::retire(Block& block) {
  notify(observers(), &Observer::block_ended, block);
  const auto found = std::ranges::find(blocks_, &block, &std::unique_ptr<Block>::get);
  retired_.push_back(std::move(*found));
  blocks_.erase(found);
}

void Core::reset() {
  held_.clear();
  log_.clear();
  record_.clear();
  blocks_.clear();
}

void Core::hold(Warp& warp) {
  warp.status = Warp::Status::held;
  held_.push_back(&warp);
}

void Core::end_window() {
  for (Warp* warp : held_) warp->status = Warp::Status::running;
  held_.clear();
  log_.clear();
}

isa::LaneMask Core::step_observed(Warp& warp) {
  const isa::Op& op = warp.ops[warp.pc];
  const Execution execution{warp, op, warp.pc, warp.active & warp.registers.mask(op.guard)};
  execution_ = &execution;
  notify(observers(), &Observer::before, execution);
  ++warp.pc;
  try {
    if (execution.lanes != 0) op.run(warp.registers, op, execution.lanes);
    notify(observers(), &Observer::after, execution);
  } catch (const isa::Violation& violation) {
    raise(warp, op, violation);
  }
  execution_ = nullptr;
  return execution.lanes;
}

void Core::observe(const isa::Footprint& footprint, isa::Place place) const {
  notify(observers(), &Observer::access, *execution_, footprint, place);
}

void Core::raise(Warp& warp, const isa::Op& op, const isa::Violation& violation) {
  raise(fault_at(warp, op, violation));
  record_.access_count = 0;
  hold(warp);
}

void Core::raise(const Fault& fault) {
  if (!timed()) throw fault;
  log_.add(cycle_, [fault] { throw Fault(fault); });
}

std::vector<const Block*> live_blocks(std::span<Core* const> cores) {
  std::vector<const Block*> blocks;
  for (const Core* core : cores) {
    for (const std::unique_ptr<Block>& block : core->blocks()) {
      if (block->live_warps() != 0) blocks.push_back(block.get());
    }
  }
  std::ranges::sort(blocks, {},
                    [](const Block* block) { return std::pair(block->launch().grid_id(), block->index()); });
  return blocks;
}

namespace {

struct Turn {
  Log* log = nullptr;
  size_t entry = 0;
};

// Puts the entries in (cycle, SM, issue) order. A window has few cycles, so this counts the entries of each.
std::vector<Turn> in_order(std::span<Log* const> logs) {
  uint64_t first = UINT64_MAX;
  uint64_t last = 0;
  size_t count = 0;
  for (const Log* log : logs) {
    for (size_t entry = 0; entry < log->size(); ++entry) {
      first = std::min(first, log->cycle(entry));
      last = std::max(last, log->cycle(entry));
    }
    count += log->size();
  }
  std::vector<uint32_t> starts(last - first + 2);
  for (const Log* log : logs) {
    for (size_t entry = 0; entry < log->size(); ++entry) ++starts[log->cycle(entry) - first + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Turn> turns(count);
  for (Log* log : logs) {
    for (size_t entry = 0; entry < log->size(); ++entry) turns[starts[log->cycle(entry) - first]++] = {log, entry};
  }
  return turns;
}

}  // namespace

void apply_logs(std::span<Core* const> cores) {
  std::vector<Log*> logs;
  for (Core* core : cores) {
    if (core->log().size() != 0) logs.push_back(&core->log());
  }
  if (!logs.empty()) {
    const std::vector<Turn> turns = in_order(logs);
    constexpr size_t lead = 8;  // How many entries ahead the host starts to fetch what will be written.
    for (size_t i = 0; i < turns.size() + lead; ++i) {
      if (i < turns.size()) turns[i].log->prefetch(turns[i].entry);
      if (i >= lead) turns[i - lead].log->apply(turns[i - lead].entry);
    }
  }
  for (Core* core : cores) {
    if (!core->log_empty()) core->end_window();
  }
}

FloatingPointScope::FloatingPointScope() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

FloatingPointScope::~FloatingPointScope() { std::fesetenv(&saved_); }

}  // namespace warpsim::exec
