// Runs launches for their results alone. The clock still moves, a cycle for each instruction as kernels see it,
// so that events and streams keep their order.
#include <algorithm>
#include <chrono>
#include <list>

#include "sim/config/sm_parameters.h"
#include "sim/exec/core.h"
#include "sim/exec/functional.h"
#include "sim/exec/spin.h"
#include "sim/gpu/engine.h"

namespace warpsim::gpu {
namespace {

class FunctionalEngine final : public Engine {
 public:
  explicit FunctionalEngine(EngineContext context)
      : context_(context),
        sms_(context.config[config::sm::count]),
        launch_cycles_(context.config[config::launch::start] + context.config[config::launch::end]) {}

  void start(Job job) override {
    const uint64_t resident_blocks = context_.records[job.record].occupancy.blocks_per_sm * sms_;
    running_.emplace_back(context_.environment, std::move(job), resident_blocks);
  }

  [[nodiscard]] bool busy() const override { return !running_.empty(); }

  // Launches take turns, since one may be waiting for another.
  Cycle advance(Cycle now, Cycle until) override {
    constexpr uint64_t turn = 1U << 18U;
    const uint64_t limit = context_.options.max_instructions;
    const auto began = std::chrono::steady_clock::now();
    const exec::FloatingPointScope floating_point;
    Running& current = running_.front();
    const uint64_t before = current.run.warp_instructions();
    const bool finished = current.run.advance(limit != 0 ? std::min(turn, limit - before + 1) : turn);
    now = std::max(now, current.job.start) + 1 + current.run.warp_instructions() - before;

    stats::LaunchRecord& record = update_record(current);
    record.host_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    check_limits(context_.options, progress(), std::array{&current.run.core()});
    if (!finished && current.watch.due(current.run.warp_instructions())) look_for_spin(current, until);
    if (finished) {
      record.finished = true;
      current.job.done->cycle = now + launch_cycles_;
      tell_end(current);
      running_.pop_front();
    } else {
      running_.splice(running_.end(), running_, running_.begin());
    }
    return now;
  }

  [[nodiscard]] Progress progress() const override {
    const Running& current = running_.front();
    return {.launch = &context_.records[current.job.record],
            .blocks_done = current.run.blocks_done(),
            .blocks = current.launch.request().grid.count(),
            .warp_instructions = current.run.warp_instructions()};
  }

  void abandon(Cycle /*now*/) override {
    for (const Running& each : running_) {
      update_record(each);
      tell_end(each);
    }
  }

 private:
  struct Running {
    Running(exec::Environment& environment, Job started, uint64_t resident_blocks)
        : job(std::move(started)),
          launch(environment, std::move(job.request), job.record + 1),
          run(environment, launch, resident_blocks, job.start) {}

    Job job;
    exec::Launch launch;
    exec::FunctionalRun run;
    exec::SpinWatch watch;
  };

  void look_for_spin(Running& current, Cycle until) {
    std::vector<exec::Core*> cores;
    for (Running& each : running_) cores.push_back(&each.run.core());
    const bool full = std::ranges::all_of(running_, &exec::FunctionalRun::full, &Running::run);
    current.watch.look(cores, current.run.warp_instructions(), full && until == memory::never);
  }

  stats::LaunchRecord& update_record(const Running& running) {
    stats::LaunchRecord& record = context_.records[running.job.record];
    record.warp_instructions = running.run.warp_instructions();
    record.thread_instructions = running.run.thread_instructions();
    return record;
  }

  void tell_end(const Running& running) const {
    const ObservedLaunch launch{running.job.record, context_.records[running.job.record], running.launch.request(),
                                running.job.preferred_carveout_pct};
    for (Observer* observer : context_.observers) observer->launch_ended(launch, {});
  }

  EngineContext context_;
  uint64_t sms_;
  Cycle launch_cycles_;
  std::list<Running> running_;
};

}  // namespace

std::unique_ptr<Engine> make_functional_engine(EngineContext context) {
  return std::make_unique<FunctionalEngine>(context);
}

}  // namespace warpsim::gpu
