// Findings about how well the grid fills the GPU.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/advice/findings.h"
#include "sim/advice/limit.h"
#include "sim/config/device_parameters.h"
#include "sim/config/input.h"
#include "sim/gpu/occupancy.h"
#include "sim/report/wording.h"

namespace warpsim::advice {
namespace {

using report::counted;
using stats::Cause;

// More warps at once can lift the busiest unit to about this share of its peak, and no further.
constexpr double attainable = 0.85;
// A grid that fills no more of the GPU than this is too small, rather than uneven.
constexpr double few_waves = 0.25;
// Warps that spend this share of their time queueing for memory would gain nothing from company.
constexpr double much_queueing = 0.25;

uint64_t room(const Subject& subject) { return subject.record.occupancy.blocks_per_sm * subject.sms; }
double waves(const Subject& subject) { return ratio(subject.request.grid.count(), room(subject)); }

// The share of the time that is left once the whole GPU's busiest unit is what sets it.
double floor_of(const Subject& subject) { return std::ranges::max(subject.utilization.shares) / attainable; }

// Then more SMs at work would only queue for it.
bool shared_unit_is_saturated(const Subject& subject) {
  return !is_in_sm(subject.busiest()) && subject.highest_load() >= saturated;
}

// What a block's `need` must come down to for another block to fit.
uint32_t next_step(const Subject& subject, uint32_t gpu::BlockNeeds::* need, uint32_t step,
                   const std::string& limiter) {
  gpu::BlockNeeds needs{static_cast<uint32_t>(subject.request.block.count()), subject.kernel.registers,
                        subject.kernel.shared_bytes + subject.request.dynamic_shared_bytes};
  const auto fitting = [&] {
    const auto limits = gpu::occupancy(subject.config, needs).limits;
    return std::ranges::find(limits, limiter, &stats::Occupancy::Limit::resource)->blocks;
  };
  const uint32_t now = fitting();
  for (needs.*need -= needs.*need % step; needs.*need > step && fitting() == now;) needs.*need -= step;
  return needs.*need;
}

std::string occupancy_cure(const Subject& subject) {
  const std::string& limiter = subject.record.occupancy.limiter;
  if (limiter == "registers") {
    return fmt::format("Another block would fit with {} a thread: try launch bounds or --max-registers.",
                       counted(next_step(subject, &gpu::BlockNeeds::registers_per_thread, 1, limiter), "register"));
  }
  if (limiter == "shared_memory") {
    return fmt::format("Another block would fit with {} of shared memory each. Or put more threads in a block.",
                       config::format_size(next_step(subject, &gpu::BlockNeeds::shared_bytes, 1024, limiter)));
  }
  return "An SM holds only so many blocks, however small. Put more threads in each.";
}

}  // namespace

stats::Finding low_occupancy(const Subject& subject) {
  const stats::Occupancy& occupancy = subject.record.occupancy;
  const double possible = occupancy.theoretical_pct / 100;
  const double busiest = subject.highest_load();
  if (possible > 0.5 || occupancy.limiter == "warps" || waves(subject) <= 1 || busiest >= saturated) return {};
  return {.cause = Cause::low_occupancy,
          .share = 1 - std::max({possible, 1 / waves(subject), busiest / attainable}),
          .evidence = fmt::format("An SM holds only {} ({}), limited by {}. That is too few to hide their waits.",
                                  counted(occupancy.warps_per_sm, "warp"), percent(possible),
                                  report::in_words(occupancy.limiter)),
          .cure = occupancy_cure(subject)};
}

stats::Finding too_few_blocks(const Subject& subject) {
  if (shared_unit_is_saturated(subject)) return {};
  const uint64_t blocks = subject.request.grid.count();
  const uint64_t warps = blocks * subject.warps_per_block;
  const bool sms_idle = blocks * 5 <= subject.sms * 4;  // A fifth of them, or more.
  const bool sms_starved = waves(subject) <= few_waves && subject.highest_load() < saturated / 2 &&
                           subject.share_of({stats::Stall::lg_throttle, stats::Stall::drain}) < much_queueing;
  // A launch that is mostly its fixed cost has too little work to spread.
  if (!(sms_idle || sms_starved) || subject.cycles < static_cast<double>(subject.timing.launch_cycles)) return {};
  return {.cause = Cause::too_few_blocks,
          .share = 1 - std::max(waves(subject), floor_of(subject)),
          .evidence = sms_idle ? fmt::format("The grid has {}, so {} of the {} have nothing to do.",
                                             counted(blocks, "block"), subject.sms - blocks, counted(subject.sms, "SM"))
                               : fmt::format("The grid has {}, where the GPU has room for {}: {:.1f} warps an SM.",
                                             counted(blocks, "block"), report::with_commas(room(subject)),
                                             ratio(warps, subject.sms)),
          .cure = "Split the work among more blocks and threads, or run other launches beside this one on streams."};
}

stats::Finding tail(const Subject& subject) {
  constexpr double least_idle = 0.15;
  if (subject.request.grid.count() <= subject.sms || waves(subject) <= few_waves || shared_unit_is_saturated(subject))
    return {};
  // A last wave that is partly empty leaves SMs with too few warps, though they may have some.
  const double last_wave = 1 - waves(subject) / std::ceil(waves(subject));
  const double vacant =
      1 - subject.active_share * subject.timing.achieved_occupancy_pct / subject.record.occupancy.theoretical_pct;
  const double thin = waves(subject) > 1 && subject.highest_load() < saturated ? std::min(last_wave, vacant) : 0;
  const double idle = 1 - subject.active_share;
  const double share = std::min(std::max(thin, idle), 1 - floor_of(subject));
  if (share * ratio(subject.cycles, subject.timing.cycles) < least_idle) return {};

  if (thin >= idle) {
    return {.cause = Cause::tail,
            .share = share,
            .evidence = fmt::format("The grid makes {:.2f} waves of {}, so the last wave leaves most of the GPU empty.",
                                    waves(subject), counted(room(subject), "block")),
            .cure = "Use a whole number of waves with a grid-stride loop, or many more and smaller blocks."};
  }
  return {
      .cause = Cause::tail,
      .share = share,
      .evidence = fmt::format("SMs stood idle for {} of the time, while others finished their blocks.", percent(idle)),
      .cure = "Even out the blocks' work, start the longest first, or use many more and smaller blocks."};
}

}  // namespace warpsim::advice
