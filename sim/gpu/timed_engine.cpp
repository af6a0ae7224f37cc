// Runs launches on the cycle-level GPU, several at once if they come from different streams.
#include <algorithm>
#include <chrono>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <utility>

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
        opening_cycles_(context.config[config::launch::start]),
        closing_cycles_(context.config[config::launch::end] +
                        (context.options.cold_caches ? context.config[config::launch::profiled] : 0)),
        chip_(std::in_place, context, 0) {}

  void start(Job job) override { waiting_.push_back(std::move(job)); }
  [[nodiscard]] bool busy() const override { return !running_.empty() || !waiting_.empty(); }

  Cycle advance(Cycle now, Cycle until) override {
    const auto began = std::chrono::steady_clock::now();
    while (may_begin()) {
      begin(std::move(waiting_.front()), now);
      waiting_.pop_front();
    }
    const Cycle next = chip_->next_cycle(now);
    if (next == memory::never) throw chip_->deadlock();
    if (next > until) return until;
    check_clock(next);

    const exec::FloatingPointScope floating_point;
    now_ = chip_->run_window(next, [&](uint32_t sm, const sm::BlockEnd& end) {
      ++by_slot_[end.launch->slot]->blocks_done;
      for (Observer* observer : context_.observers)
        observer->block_ended({end.launch->record, end.index, sm, end.start, end.cycle});
    });
    for (Running& each : running_) review(each, until);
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

    [[nodiscard]] uint64_t blocks() const { return launch.request().grid.count(); }
    [[nodiscard]] bool all_blocks_done() const { return blocks_done == blocks(); }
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

  [[nodiscard]] bool may_begin() const {
    return !waiting_.empty() && running_.size() < context_.config[config::launch::max_concurrent];
  }

  [[nodiscard]] bool no_block_is_coming() {
    return !may_begin() && chip_->dispatcher().next_cycle() == memory::never &&
           std::ranges::none_of(running_, &Running::all_blocks_done);
  }

  // After a window: tells the observers, and throws if the launch has passed a limit or spins for ever.
  void review(Running& running, Cycle until) {
    const Progress progress = progress_of(running);
    for (Observer* observer : context_.observers)
      observer->launch_advanced(observed(running), progress, now_, [&] { return counts_of(running); });
    check_limits(context_.options, progress, chip_->cores());
    if (const uint64_t work = progress.cycles + progress.warp_instructions; running.watch.due(work))
      running.watch.look(chip_->cores(), work, until == memory::never && no_block_is_coming());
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
    const uint64_t first_wave =
        std::min(running.blocks(), record_of(running).occupancy.blocks_per_sm * config[config::sm::count]);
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
    // The engine may be up to a window ahead of the stream, which the launch's own latency usually hides.
    const Cycle first_block = std::max(job.start + opening_cycles_, now);
    job.start = first_block - opening_cycles_;
    if (context_.options.cold_caches) start_afresh(job.start);

    Running& running = running_.emplace_back(context_.environment, std::move(job));
    running.timed = for_the_sms(running, take_slot(running), first_block);
    chip_->clear_counts(running.timed.slot);
    chip_->dispatcher().add(grid_of(running, first_block));
  }

  memory::LaunchSlot take_slot(Running& running) {
    auto free = std::ranges::find(by_slot_, nullptr);
    if (free == by_slot_.end()) free = by_slot_.emplace(free);
    *free = &running;
    return static_cast<memory::LaunchSlot>(free - by_slot_.begin());
  }

  // What the launch's carve-out leaves.
  [[nodiscard]] uint64_t l1_bytes(const Running& running) const {
    const config::Config& config = context_.config;
    const auto usable =
        static_cast<uint64_t>(static_cast<double>(config[config::l1::size]) * config[config::l1::usable]);
    return usable - std::min<uint64_t>(usable, record_of(running).occupancy.shared_carveout_bytes);
  }

  // Constant banks get addresses of their own in the caches: a region for each launch slot, then one for each module.
  static uint64_t constant_region(uint64_t number) {
    constexpr uint64_t all_banks = 1U << 20U;
    return memory::constant_space * memory::line_bytes + number * all_banks;
  }

  sm::RunningLaunch for_the_sms(Running& running, memory::LaunchSlot slot, Cycle first_block) {
    const exec::LoadedKernel& kernel = *running.launch.request().kernel;
    const Code& code = code_of(kernel);
    const uint64_t module = modules_.try_emplace(kernel.module, modules_.size()).first->second;
    std::vector<sm::Tally> tallies(chip_->workers());
    for (sm::Tally& tally : tallies) tally.instructions.resize(kernel.kernel.code.size() + 1);
    return {.launch = &running.launch,
            .code = &code.timed,
            .number = ++launches_begun_,
            .record = running.job.record,
            .slot = slot,
            .removed = running.job.rehearsal.removed,
            .l1_bytes = l1_bytes(running),
            .first_code_line = code.first_line,
            .launch_constants = constant_region(slot),
            .module_constants = constant_region(context_.config[config::launch::max_concurrent] + module),
            .code_arrival = first_block + code_delay(running),
            .tallies = std::move(tallies)};
  }

  Dispatcher::Grid grid_of(Running& running, Cycle first_block) const {
    const stats::Occupancy& occupancy = record_of(running).occupancy;
    const uint32_t warps = running.launch.warps_per_block();
    const uint64_t registers = uint64_t{warps} * registers_per_warp(context_.config, running.launch.kernel().registers);
    // In a rehearsal without low occupancy, a block takes no registers and no shared memory.
    const bool weightless = running.job.rehearsal.removed == stats::Cause::low_occupancy;
    return {
        .launch = &running.timed,
        .blocks = running.job.rehearsal.work != 0 ? UINT64_MAX : running.blocks(),
        .needs = weightless ? Resources{1, warps} : Resources{1, warps, registers, occupancy.shared_bytes_per_block},
        .blocks_per_sm = weightless ? UINT32_MAX : occupancy.blocks_per_sm,
        .carveout = occupancy.shared_carveout_bytes,
        .priority = running.job.priority,
        .start = first_block};
  }

  [[nodiscard]] Progress progress_of(const Running& running) const {
    Progress progress{&record_of(running), running.blocks_done, running.blocks(),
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
    if (!running.all_blocks_done()) return;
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
    summarize(context_.config, running.timed, instructions, counts_of(running),
              {running.job.start, end, opening_cycles_ + closing_cycles_}, record_of(running));
    for (Observer* observer : context_.observers)
      observer->launch_ended(observed(running), std::span(instructions).first(instructions.size() - 1));
  }

  EngineContext context_;
  Cycle opening_cycles_;  // A launch's fixed cost before its first block,
  Cycle closing_cycles_;  // and after its last store.
  std::map<const exec::LoadedKernel*, Code> code_;
  std::map<const exec::Module*, uint64_t> modules_;  // Numbered as they are first used.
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
