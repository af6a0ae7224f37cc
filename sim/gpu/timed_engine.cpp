// Runs launches on the cycle-level GPU, several at once if they come from different streams.
#include <algorithm>
#include <chrono>
#include <deque>
#include <list>
#include <map>

#include "sim/config/sm_parameters.h"
#include "sim/exec/spin.h"
#include "sim/gpu/chip.h"
#include "sim/gpu/engine.h"
#include "sim/gpu/occupancy.h"
#include "sim/gpu/timing_summary.h"

namespace warpsim::gpu {
namespace {

class TimedEngine final : public Engine {
 public:
  explicit TimedEngine(EngineContext context)
      : context_(context),
        closing_cycles_(context.config[config::launch::end] +
                        (context.options.cold_caches ? context.config[config::launch::profiled] : 0)),
        chip_(std::in_place, context, 0) {}

  void start(Job job) override { waiting_.push_back(std::move(job)); }
  [[nodiscard]] bool busy() const override { return !running_.empty() || !waiting_.empty(); }

  Cycle advance(Cycle now, Cycle until) override {
    const auto began = std::chrono::steady_clock::now();
    while (!waiting_.empty() && running_.size() < context_.config[config::launch::max_concurrent]) {
      begin(std::move(waiting_.front()), now);
      waiting_.pop_front();
    }
    const Cycle next = chip_->next_cycle(now);
    if (next == memory::never) throw chip_->deadlock();
    if (next > until) return until;
    // Times share their words with other fields, and some are worked out well ahead.
    if (next > memory::never / 2)
      throw exec::Fault(exec::Fault::Kind::limit, "the simulated clock has passed its limit of 2^39 cycles");

    const exec::FloatingPointScope floating_point;
    now_ = chip_->run_window(next, [&](uint32_t sm, const sm::BlockEnd& end) {
      ++by_slot_[end.launch->slot]->blocks_done;
      for (Observer* observer : context_.observers)
        observer->block_ended({end.launch->record, end.index, sm, end.start, end.cycle});
    });
    for (Running& each : running_) {
      const Progress progress = progress_of(each);
      for (Observer* observer : context_.observers)
        observer->launch_advanced(observed(each), progress, now_, [&] { return counts_of(each); });
      check_limits(context_.options, progress, chip_->cores());
      if (const uint64_t work = progress.cycles + progress.warp_instructions; each.watch.due(work))
        each.watch.look(chip_->cores(), work, until == memory::never && no_block_is_coming());
    }
    for (Running& each : running_) try_finish(each);

    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    for (const Running& each : running_) record_of(each).host_seconds += seconds / static_cast<double>(running_.size());
    running_.remove_if([&](const Running& each) { return record_of(each).finished; });
    return now_;
  }

  [[nodiscard]] Progress progress() const override {
    return running_.empty() ? Progress{.launch = &context_.records[waiting_.front().record]}
                            : progress_of(running_.front());
  }

  void abandon(Cycle now) override {
    for (const Running& each : running_) record(each, std::max(now, each.job.start));
  }

  void forget_threads() override { chip_->forget_threads(); }

  void written(exec::Address address, uint64_t bytes) override {
    if (!context_.options.cold_caches) chip_->install_in_l2(address, bytes);
  }

 private:
  struct Running {
    Running(exec::Environment& environment, Job started)
        : job(std::move(started)), launch(environment, std::move(job.request), job.record + 1) {}

    Job job;
    exec::Launch launch;
    sm::RunningLaunch timed;
    uint64_t blocks_done = 0;
    exec::SpinWatch watch;
  };

  // What is worked out once for a kernel.
  struct Code {
    sm::TimedCode timed;
    memory::Line first_line;
  };

  [[nodiscard]] stats::LaunchRecord& record_of(const Running& running) const {
    return context_.records[running.job.record];
  }

  [[nodiscard]] ObservedLaunch observed(const Running& running) const {
    return {running.job.record, record_of(running), running.launch.request(), running.job.preferred_carveout_pct};
  }

  [[nodiscard]] stats::Counts counts_of(const Running& running) const {
    stats::Counts counts = chip_->counts(running.timed.slot);
    for (const sm::Tally& tally : running.timed.tallies) counts += tally.counts;
    return counts;
  }

  [[nodiscard]] bool no_block_is_coming() {
    const bool may_begin = !waiting_.empty() && running_.size() < context_.config[config::launch::max_concurrent];
    const auto finishing = [](const Running& each) { return each.blocks_done == each.launch.request().grid.count(); };
    return !may_begin && chip_->dispatcher().next_cycle() == memory::never && std::ranges::none_of(running_, finishing);
  }

  const Code& code_of(const exec::LoadedKernel& kernel) {
    auto found = code_.find(&kernel);
    if (found == code_.end()) {
      found = code_.emplace(&kernel, Code{sm::TimedCode(kernel, context_.config), next_code_line_}).first;
      next_code_line_ += found->second.timed.code_lines();
    }
    return found->second;
  }

  // Code and blocks reach the SMs by the same way, and blocks go first.
  [[nodiscard]] Cycle code_delay(const Running& running) const {
    const config::Config& config = context_.config;
    const uint64_t first_wave = std::min(running.launch.request().grid.count(),
                                         record_of(running).occupancy.blocks_per_sm * config[config::sm::count]);
    const auto handing_out =
        static_cast<Cycle>(static_cast<double>(first_wave) * config[config::launch::block_interval]);
    return config[config::fetch::preload_latency] + std::min(handing_out, config[config::fetch::preload_delay]);
  }

  // A launch with cold caches owes nothing to those before it, or to when it starts. So a capture of it replays
  // exactly.
  void start_afresh(Cycle start) {
    chip_.emplace(context_, start);
    code_.clear();
    modules_.clear();
    next_code_line_ = memory::code_space;
  }

  void begin(Job job, Cycle now) {
    const config::Config& config = context_.config;
    // The engine may be up to a window ahead of the stream, which the launch's own latency usually hides.
    job.start = std::max(job.start + config[config::launch::start], now) - config[config::launch::start];
    if (context_.options.cold_caches) start_afresh(job.start);
    Running& running = running_.emplace_back(context_.environment, std::move(job));
    const auto slot = static_cast<size_t>(std::ranges::find(by_slot_, nullptr) - by_slot_.begin());
    by_slot_.resize(std::max(by_slot_.size(), slot + 1));
    by_slot_[slot] = &running;

    const exec::LoadedKernel& kernel = *running.launch.request().kernel;
    const Code& code = code_of(kernel);
    const stats::Occupancy& occupancy = record_of(running).occupancy;
    const Cycle start = running.job.start + config[config::launch::start];
    const auto storage =
        static_cast<uint64_t>(static_cast<double>(config[config::l1::size]) * config[config::l1::usable]);
    constexpr uint64_t all_banks = 1U << 20U;
    const uint64_t constants = memory::constant_space * memory::line_bytes;
    const uint64_t module = modules_.try_emplace(kernel.module, modules_.size()).first->second;
    running.timed = {.launch = &running.launch,
                     .code = &code.timed,
                     .number = ++launches_begun_,
                     .record = running.job.record,
                     .slot = static_cast<memory::LaunchSlot>(slot),
                     .removed = running.job.rehearsal.removed,
                     .l1_bytes = storage - std::min<uint64_t>(storage, occupancy.shared_carveout_bytes),
                     .first_code_line = code.first_line,
                     .launch_constants = constants + slot * all_banks,
                     .module_constants = constants + (module + config[config::launch::max_concurrent]) * all_banks,
                     .code_arrival = start + code_delay(running),
                     .tallies = std::vector<sm::Tally>(chip_->workers())};
    for (sm::Tally& tally : running.timed.tallies) tally.instructions.resize(kernel.kernel.code.size() + 1);

    chip_->clear_counts(running.timed.slot);
    const uint32_t warps = running.launch.warps_per_block();
    const Resources needs{1, warps, uint64_t{warps} * registers_per_warp(config, kernel.kernel.registers),
                          occupancy.shared_bytes_per_block};
    const bool weightless = running.job.rehearsal.removed == stats::Cause::low_occupancy;
    chip_->dispatcher().add(
        {.launch = &running.timed,
         .blocks = running.job.rehearsal.work != 0 ? UINT64_MAX : running.launch.request().grid.count(),
         .needs = weightless ? Resources{1, warps} : needs,
         .blocks_per_sm = weightless ? UINT32_MAX : occupancy.blocks_per_sm,
         .carveout = occupancy.shared_carveout_bytes,
         .priority = running.job.priority,
         .start = start});
  }

  [[nodiscard]] Progress progress_of(const Running& running) const {
    Progress progress{&record_of(running), running.blocks_done, running.launch.request().grid.count(),
                      std::max(now_, running.job.start) - running.job.start};
    for (const sm::Tally& tally : running.timed.tallies) progress.warp_instructions += tally.warp_instructions;
    return progress;
  }

  // A launch is over when its blocks are, and L2 has all its stores.
  void try_finish(Running& running) {
    if (const uint64_t work = running.job.rehearsal.work; work != 0) {
      if (progress_of(running).warp_instructions >= work) finish(running, now_);
      return;
    }
    if (running.blocks_done != running.launch.request().grid.count()) return;
    int64_t writes = 0;
    Cycle last = 0;
    for (const sm::Tally& tally : running.timed.tallies) {
      writes += tally.unacknowledged_writes;
      last = std::max(last, tally.last_activity);
    }
    if (writes == 0) finish(running, last);
  }

  void finish(Running& running, Cycle last) {
    const Cycle end = last + closing_cycles_;
    record_of(running).finished = true;
    record(running, end);
    running.job.done->cycle = end;
    by_slot_[running.timed.slot] = nullptr;
  }

  void record(const Running& running, Cycle end) {
    const std::vector<stats::InstructionRecord> instructions = sum_instructions(running.timed);
    summarize(context_.config, running.timed, instructions, counts_of(running), running.job.start, end,
              context_.config[config::launch::start] + closing_cycles_, record_of(running));
    for (Observer* observer : context_.observers)
      observer->launch_ended(observed(running), std::span(instructions).first(instructions.size() - 1));
  }

  EngineContext context_;
  Cycle closing_cycles_;
  std::map<const exec::LoadedKernel*, Code> code_;
  std::map<const exec::Module*, uint64_t> modules_;
  memory::Line next_code_line_ = memory::code_space;
  std::deque<Job> waiting_;
  std::list<Running> running_;
  std::vector<Running*> by_slot_;
  uint64_t launches_begun_ = 0;
  Cycle now_ = 0;
  std::optional<Chip> chip_;  // Always there, but made anew for each launch with cold caches.
};

}  // namespace

std::unique_ptr<Engine> make_timed_engine(EngineContext context) { return std::make_unique<TimedEngine>(context); }

}  // namespace warpsim::gpu
