#include "sim/sm/read_only_caches.h"

#include "isa/abi.h"
#include "sim/config/sm_parameters.h"
#include "sim/stats/counters.h"

namespace warpsim::sm {

using memory::line_bytes;
using memory::to_ticks;

ReadOnlyCaches::ReadOnlyCaches(const config::Config& config, memory::Port& port)
    : port_(port),
      prefetch_lines_(config[config::fetch::prefetch]),
      second_prefetch_lines_(config[config::fetch::second_prefetch]),
      preloaded_lines_(config[config::fetch::preload] / line_bytes),
      constant_line_bytes_(config[config::constant::line]),
      constant_fill_lines_(config[config::constant::fill] / line_bytes),
      second_latency_(config[config::fetch::second_latency]),
      preload_time_(to_ticks(config[config::fetch::preload_interval])),
      code_time_(to_ticks(config[config::fetch::interval])),
      constant_time_(to_ticks(config[config::constant::miss_interval])),
      code_(config[config::fetch::size] / line_bytes),
      constants_(config[config::sm::sub_cores] + 1, Tags(config[config::constant::size] / constant_line_bytes_)),
      second_(config[config::fetch::second_size] / line_bytes) {}

// Asks for a line of code, and for those after it in both levels.
Cycle ReadOnlyCaches::fetch_code(const RunningLaunch& launch, uint32_t number, Cycle now, uint32_t waiter) {
  const Cycle ready = code_line(launch, number, now, waiter);
  Entry& entry = code_.entry(launch.first_code_line + number);
  if (ready != never && entry.followed) return ready;
  entry.followed |= ready != never;
  const uint32_t end = std::min(number + 1 + prefetch_lines_, launch.code->code_lines());
  for (uint32_t ahead = number + 1; ahead < end; ++ahead) code_line(launch, ahead, now, memory::no_id);
  const uint32_t far_end = std::min(end + second_prefetch_lines_, launch.code->code_lines());
  for (uint32_t ahead = std::max(end, preloaded_lines_); ahead < far_end; ++ahead) {
    in_second_level(launch, launch.first_code_line + ahead, now, memory::no_id);
  }
  return ready;
}

Cycle ReadOnlyCaches::code_line(const RunningLaunch& launch, uint32_t number, Cycle now, uint32_t waiter) {
  const memory::Line line = launch.first_code_line + number;
  Entry& entry = code_.entry(line);
  if (entry.block == line) return std::max<Cycle>(entry.ready, now);
  const bool preloaded = number < preloaded_lines_;
  if (!preloaded && !in_second_level(launch, line, now, waiter)) return never;

  ++launch.counts(port_.worker())[stats::instruction_cache_misses];
  const Cycle there = preloaded ? launch.code_arrival + number * preload_time_ / memory::ticks_per_cycle : 0;
  entry = {line, std::max(code_bus_.take(now, code_time_), there) + second_latency_};
  return entry.ready;
}

Cycle ReadOnlyCaches::constant(Tags& tags, const RunningLaunch& launch, uint64_t address, Cycle now, uint32_t waiter) {
  const bool preloaded = address < isa::abi::bank_bytes;  // Bank 0 has the launch's arguments.
  address += preloaded ? launch.launch_constants : launch.module_constants;
  const uint64_t block = address / constant_line_bytes_;
  Entry& entry = tags.entry(block);
  if (entry.block == block) return std::max<Cycle>(entry.ready, now);

  ++launch.counts(port_.worker())[stats::constant_misses];
  if (!preloaded) {
    const memory::Line line = address / line_bytes;
    const bool present = in_second_level(launch, line, now, waiter);
    const memory::Line first = line - line % constant_fill_lines_;
    for (memory::Line other = first; other < first + constant_fill_lines_; ++other) {
      if (other != line) in_second_level(launch, other, now, memory::no_id);
    }
    if (!present) return never;
  }
  entry = {block, constant_bus_.take(now, constant_time_) + second_latency_};
  return entry.ready;
}

// If it is not, it is fetched from L2, and `receive` will name the waiter.
bool ReadOnlyCaches::in_second_level(const RunningLaunch& launch, memory::Line line, Cycle now, uint32_t waiter) {
  if (second_.entry(line).block == line) return true;
  uint32_t fetch = memory::no_id;
  fetches_.for_each_bringing(line, memory::all_sectors, [&](uint32_t id) { fetch = id; });
  if (fetch == memory::no_id) {
    fetch = fetches_.add(line, memory::all_sectors);
    port_.send({.time = now,
                .access = {.line = line, .sectors = memory::all_sectors},
                .launch = launch.slot,
                .client = memory::Client::read_only,
                .id = static_cast<uint16_t>(fetch)});
  }
  if (waiter != memory::no_id) fetches_.wait(fetch, waiter);
  return false;
}

void ReadOnlyCaches::clear_constants() {
  for (Tags& tags : constants_) tags.clear();
  second_.clear();
}

}  // namespace warpsim::sm
