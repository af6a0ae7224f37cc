#include "sim/gpu/device.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <list>
#include <utility>
#include <variant>

#include "sim/config/sm_parameters.h"
#include "sim/gpu/divergence.h"
#include "sim/gpu/engine.h"
#include "sim/gpu/launch_check.h"
#include "sim/gpu/streams.h"
#include "sim/memory/dram_channel.h"

namespace warpsim::gpu {

class Device::Impl {
 public:
  Impl(config::Config settings, Options chosen)
      : config(std::move(settings)),
        options(std::move(chosen)),
        environment(config[config::dram::size]),
        streams(options.cold_caches || options.is_timed, observers) {
    environment.sm_count = config[config::sm::count];
    environment.warps_per_sm = config::warps_per_sm(config);
    environment.cycles_per_nanosecond = static_cast<double>(config[config::sm::clock]) / 1000;
    environment.divergence = config::Policies<exec::DivergencePolicy>::make(config, divergence_policy);
  }

  // The host is ahead of the device by the work that it has queued, and catches up when it waits.
  void push(StreamId stream, Streams::Item item) {
    const size_t depth = config[config::host::queue];
    if (!std::holds_alternative<Streams::Wait>(item.work))
      host_ += cycles(static_cast<double>(config[config::host::call]));
    item.queued = host_;
    streams.push(stream, std::move(item));
    if (streams.size() > depth) wait_until([&] { return streams.size() <= depth; });
  }

  template <class Done>
  void wait_until(Done&& done) {
    run(memory::never, done);
    host_ = std::max(host_, streams.last_end());
  }

  [[nodiscard]] Cycle host() const { return host_; }

  void poll() {
    host_ += cycles(static_cast<double>(config[config::host::poll]));
    run(host_, [&] { return now_ >= host_; });
  }

  uint64_t rehearse(const Rehearsal& rehearsal) {
    observers.clear();
    environment.observers.clear();
    environment.print = [](std::string_view) {};
    options.max_cycles = options.max_instructions = 0;
    Engine& timed = engine(true);
    timed.forget_threads();
    const stats::LaunchRecord& record = records[starting_->record];
    const Cycle limit = starting_->start + rehearsal.max_cycles;
    starting_->rehearsal = rehearsal;
    for (timed.start(std::move(*starting_)); !record.finished; now_ = timed.advance(now_, memory::never)) {
      if (now_ > limit) throw exec::Fault(exec::Fault::Kind::limit, "the rehearsal did not end");
    }
    return record.timing.value().cycles;
  }

  config::Config config;
  Options options;
  exec::Environment environment;
  std::list<exec::Module> modules;
  std::vector<stats::LaunchRecord> records;
  std::vector<Observer*> observers;
  Streams streams;

 private:
  // Each is made when it is first needed.
  Engine& engine(bool timed) {
    std::unique_ptr<Engine>& engine = timed ? timed_ : functional_;
    const EngineContext context{config, options, environment, records, observers};
    if (!engine) engine = timed ? make_timed_engine(context) : make_functional_engine(context);
    return *engine;
  }

  [[nodiscard]] bool busy() const { return engine_ != nullptr && engine_->busy(); }

  [[nodiscard]] Cycle cycles(double nanoseconds) const {
    return std::llround(nanoseconds * environment.cycles_per_nanosecond);
  }

  // Advances until `done` says so or no work is left. Idle time is passed over only up to `limit`.
  template <class Done>
  void run(Cycle limit, Done&& done) try {
    const Interruptible interruptible;
    const Streams::Start start = [this](Streams::Item& item, int priority, Cycle cycle) {
      begin(item, priority, cycle);
    };
    for (streams.update(now_, start); streams.size() != 0 && !done(); streams.update(now_, start)) {
      const Cycle until = std::min(streams.next_end(), limit);
      if (busy()) {
        now_ = engine_->advance(now_, until);
        report_progress();
      } else if (until != memory::never) {
        now_ = until;
      } else {
        break;  // What is left waits for a marker that the caller will set.
      }
    }
  } catch (const exec::Fault& fault) {
    for (Observer* observer : observers) observer->failed(fault);
    if (busy()) engine_->abandon(now_);
    streams.drop_all(now_);
    engine_ = nullptr;
    timed_.reset();
    functional_.reset();
    throw;
  }

  void begin(Streams::Item& item, int priority, Cycle cycle) {
    if (auto* job = std::get_if<Job>(&item.work)) {
      job->priority = priority;
      job->start = cycle;
      job->done = item.ends;
      starting_ = job;
      stats::LaunchRecord& record = records[job->record];
      for (Observer* observer : observers)
        observer->launch_starting({job->record, record, job->request, job->preferred_carveout_pct}, cycle);
      engine_ = &engine(options.times(job->record, record.kernel));
      engine_->start(std::move(*job));
    } else if (const auto* task = std::get_if<Task>(&item.work); task != nullptr && task->path != Task::Path::none) {
      const Cycle end = transfer(*task, cycle);
      check_clock(end);
      item.ends->cycle = end;
      for (Observer* observer : observers) observer->task_started(*task, item.stream, cycle, end);
    } else {
      item.ends->cycle = cycle;
    }
  }

  // Each path has a copy engine of its own. Returns when the task ends.
  Cycle transfer(const Task& task, Cycle start) {
    // Within the device each byte is read and then written.
    const double bytes_per_cycle = task.path == Task::Path::within_device
                                       ? memory::peak_dram_bytes_per_cycle(config) / 2
                                       : config[config::host::bandwidth] / environment.cycles_per_nanosecond;
    Cycle& free = copy_engines_.at(static_cast<size_t>(task.path));
    free = std::max(free, start) + std::llround(static_cast<double>(task.bytes) / bytes_per_cycle);
    if (task.written != 0 && !options.functional) engine(true).written(task.written, task.bytes);
    return free + cycles(static_cast<double>(config[config::host::copy_latency]));
  }

  void report_progress() {
    if (!options.on_progress || !busy()) return;
    const auto time = std::chrono::steady_clock::now();
    if (time - last_progress_ < std::chrono::milliseconds(200)) return;
    last_progress_ = time;
    options.on_progress(engine_->progress());
  }

  std::unique_ptr<Engine> timed_;
  std::unique_ptr<Engine> functional_;
  Engine* engine_ = nullptr;             // The one that was last given a launch. The other is idle.
  Job* starting_ = nullptr;              // While the observers are told of it.
  Cycle now_ = 0;                        // How far the device has got,
  Cycle host_ = 0;                       // and the host, on the same clock.
  std::array<Cycle, 4> copy_engines_{};  // When each is free, by Task::Path.
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
};

Device::Device(config::Config config, Options options)
    : impl_(std::make_unique<Impl>(std::move(config), std::move(options))) {}

Device::~Device() = default;

const config::Config& Device::config() const { return impl_->config; }
exec::Environment& Device::environment() { return impl_->environment; }
const std::vector<stats::LaunchRecord>& Device::launches() const { return impl_->records; }

uint64_t Device::host_cycle() const { return impl_->host(); }

double Device::nanoseconds(uint64_t cycles) const {
  return static_cast<double>(cycles) / impl_->environment.cycles_per_nanosecond;
}

void Device::observe(Observer& observer) { impl_->observers.push_back(&observer); }

exec::Module& Device::load(std::unique_ptr<isa::Program> program) {
  return impl_->modules.emplace_back(std::move(program), impl_->environment.memory);
}

StreamId Device::create_stream(bool blocking, int priority) { return impl_->streams.create(blocking, priority); }
void Device::destroy_stream(StreamId stream) { impl_->streams.destroy(stream); }

void Device::launch(StreamId stream, exec::LaunchRequest request, std::optional<uint32_t> preferred_carveout_pct) {
  impl_->records.push_back(admit(impl_->config, request, preferred_carveout_pct));
  impl_->records.back().stream = stream;
  impl_->push(stream, {.work = Job{.request = std::move(request),
                                   .preferred_carveout_pct = preferred_carveout_pct,
                                   .record = impl_->records.size() - 1}});
}

void Device::enqueue(StreamId stream, Task task) { impl_->push(stream, {.work = std::move(task)}); }

std::shared_ptr<const Marker> Device::mark(StreamId stream) {
  auto marker = std::make_shared<Marker>();
  impl_->push(stream, {.work = Streams::Wait{}, .reached = marker});
  return marker;
}

void Device::wait(StreamId stream, std::shared_ptr<const Marker> marker) {
  impl_->push(stream, {.work = Streams::Wait{std::move(marker)}});
}

void Device::synchronize() {
  impl_->wait_until([] { return false; });
}

void Device::synchronize(StreamId stream) {
  impl_->wait_until([&] { return idle(stream); });
}

void Device::synchronize(const Marker& marker) {
  impl_->wait_until([&] { return marker.cycle.has_value(); });
}

void Device::run_until(const std::function<bool()>& done) { impl_->wait_until(done); }

uint64_t Device::rehearse(const Rehearsal& rehearsal) { return impl_->rehearse(rehearsal); }

void Device::poll() { impl_->poll(); }
bool Device::idle() const { return impl_->streams.size() == 0; }
bool Device::idle(StreamId stream) const { return impl_->streams.idle(stream); }

}  // namespace warpsim::gpu
