#include "traces/warp_recording.h"

#include <algorithm>

namespace warpsim::traces {
namespace {

// Bytes of JSON.
constexpr uint64_t issue_size = 36;
constexpr uint64_t wait_size = 6;
constexpr uint64_t warp_size = 80;
constexpr uint64_t path_size = 48;
constexpr uint64_t access_size = 112;
constexpr uint64_t offset_size = 8;

WarpRecording::Access compact(const exec::Access& access) {
  using Pattern = exec::Access::Pattern;
  WarpRecording::Access result{.space = access.space,
                               .kind = access.kind,
                               .bytes = access.bytes,
                               .lanes = access.lanes,
                               .base = access.base,
                               .stride = access.pattern == Pattern::unit ? access.bytes : 0U};
  // A unit stride's base may be below address 0, if the first lanes take no part.
  if (access.pattern != Pattern::scattered && static_cast<int64_t>(access.base) >= 0) return result;
  isa::for_each_bit(access.lanes, [&](unsigned lane) { result.offsets.push_back(access.address(lane)); });
  result.base = result.offsets.empty() ? 0 : std::ranges::min(result.offsets);
  for (uint64_t& offset : result.offsets) offset -= result.base;
  return result;
}

}  // namespace

WarpRecording::WarpRecording(std::optional<uint32_t> sm, Cycle from, Cycle until, uint64_t size)
    : sm_(sm.value_or(unchosen)), from_(from), until_(until), most_size_(size) {}

bool WarpRecording::wants(uint32_t sm, uint64_t block) {
  if (block == 0 && sm_ == unchosen) sm_ = sm;
  return sm == sm_ && !over_;
}

void WarpRecording::add(const sm::ResidentWarp& warp, Stretch stretch) {
  const auto [found, added] = warps_.try_emplace(warp.age, Warp{warp.slot, warp.block->index, warp.state->index(), {}});
  found->second.stretches.push_back(stretch);
  size_ += added ? warp_size : 0;
}

void WarpRecording::waits(const sm::ResidentWarp& warp, stats::Stall reason, Cycle from, Cycle until) {
  if (until <= from_ || from >= until_) return;
  add(warp, {std::max(from, from_), until, reason, warp.op->pc, 0});
  size_ += wait_size;
}

void WarpRecording::issued(const sm::Issue& issue) {
  over_ = issue.cycle >= until_;
  if (issue.cycle < from_ || over_) return;
  add(issue.warp,
      {issue.cycle, issue.cycle + 1, stats::Stall::selected, issue.op.pc, static_cast<uint32_t>(issues_.size())});

  Issue& kept = issues_.emplace_back(Issue{.active = issue.active, .enabled = issue.lanes, .cycle = issue.cycle});
  for (const exec::Warp::Path& path : issue.warp.state->parked()) {
    if (path.wait != exec::Warp::Path::Wait::lent) kept.paths.push_back(path);
  }
  size_ += issue_size + path_size * kept.paths.size();
  for (const exec::Access& access : std::span(issue.step.accesses).first(issue.step.access_count))
    size_ += access_size + offset_size * kept.accesses.emplace_back(compact(access)).offsets.size();
  kept.size_so_far = size_;
  if (size_ > most_size_) {
    until_ = issue.cycle + 1;
    truncated_ = true;
  }
}

void WarpRecording::trim(uint64_t size) {
  const auto beyond = std::ranges::upper_bound(issues_, size, {}, &Issue::size_so_far);
  if (beyond != issues_.end()) {
    until_ = beyond->cycle;
    truncated_ = true;
    issues_.erase(beyond, issues_.end());
  }
  for (auto& [age, warp] : warps_) {
    std::erase_if(warp.stretches, [&](const Stretch& stretch) { return stretch.from >= until_; });
    if (!warp.stretches.empty()) warp.stretches.back().until = std::min(warp.stretches.back().until, until_);
  }
  std::erase_if(warps_, [](const auto& entry) { return entry.second.stretches.empty(); });
}

}  // namespace warpsim::traces
