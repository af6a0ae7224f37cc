#include "sim/sweep/runner.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <ostream>
#include <stdexcept>

#include "sim/config/config.h"
#include "sim/config/input.h"
#include "sim/config/presets.h"
#include "sim/report/file_name.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"
#include "sim/sweep/child.h"
#include "sim/sweep/progress.h"
#include "sim/sweep/slurm.h"

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;
using Jobs = std::vector<std::shared_ptr<const Job>>;

size_t processors() {
  cpu_set_t usable;
  return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
}

// A variant's GPU, as a point is given it.
struct Hardware {
  Words options;
  std::string digest;
  std::string error;  // If its values are each legal, but not together.
};

// Points read a copy of each GPU file, resolved, so that the original may be edited meanwhile.
std::vector<Hardware> resolve_hardware(const Design& design, const std::string& folder) {
  std::map<std::string, std::string> copies;
  const auto copy_of = [&](const Setting* gpu) {
    std::string name = gpu != nullptr ? gpu->value : std::string(config::default_preset);
    if (config::presets().contains(name)) return name;
    if (!copies.contains(name)) {
      const std::string text = config::Config::load(name).to_toml();
      fs::create_directories(folder + "/gpus");
      copies[name] = fmt::format("{}/gpus/{}.toml", folder, digest(text));
      report::write_output(copies[name], [&](std::ostream& out) { out << text; });
    }
    return copies[name];
  };
  std::vector<Hardware> all;
  for (const Variant& variant : design.variants) {
    const std::string gpu = copy_of(variant.find("gpu"));
    Hardware& hardware = all.emplace_back(Hardware{{"--gpu=" + gpu}});
    Words changes;
    for (const Setting& setting : variant.settings) {
      if (kind_of(setting.key) != KeyKind::parameter) continue;
      changes.push_back(setting.key + "=" + setting.value);
      hardware.options.push_back("--set=" + changes.back());
    }
    try {
      hardware.digest = digest(config::Config::load(gpu, changes).to_toml());
    } catch (const std::invalid_argument& error) {
      hardware.error = error.what();
    }
  }
  return all;
}

std::string code_asked_for(const Jobs& jobs) {
  std::set<std::string> codes;
  for (const auto& job : jobs) {
    if (job->code != "auto") codes.insert(job->code);
  }
  if (codes.size() > 1)
    throw std::invalid_argument("a sweep holds one code route throughout, but its workloads ask for both");
  return codes.empty() ? "auto" : *codes.begin();
}

class Runner {
 public:
  Runner(const Design& design, const Jobs& jobs, const Manner& manner)
      : design_(design),
        jobs_(jobs),
        manner_(manner),
        hardware_(resolve_hardware(design, manner.folder)),
        progress_(manner.quiet) {}

  // With `auto`, each point takes machine code where it can. If they do not all do alike, all take PTX.
  Outcome run() {
    const std::string code = code_asked_for(jobs_);
    run_with(code);
    if (mixed() && code == "auto") {
      progress_.say("Not every kernel has machine code that can be run, so every point will use PTX.");
      run_with("ptx");
      outcome_.fell_back = true;
    }
    return std::move(outcome_);
  }

 private:
  void run_with(const std::string& code) {
    code_ = code;
    outcome_ = {std::vector<Point>(design_.points())};
    routes_.clear();
    twins_.clear();
    std::vector<size_t> wanted = look_up();
    if (mixed() || wanted.empty()) return;
    build_for(wanted);
    if (!wanted.empty()) simulate(wanted);
  }

  [[nodiscard]] bool mixed() const { return code_ == "auto" && routes_.contains("ptx") && routes_.contains("machine"); }
  [[nodiscard]] const Hardware& hardware_of(size_t point) const { return hardware_[point % hardware_.size()]; }
  [[nodiscard]] std::string code_of(size_t point) const { return jobs_[point]->has_routes ? code_ : "auto"; }

  // Points that are alike in all that matters share a folder, and are run once.
  void settle(size_t point, Result result) {
    result.footprint = {};  // It may be large, and has done its job.
    for (const size_t twin : twins_[outcome_.points[point].folder]) outcome_.points[twin].result = result;
    if (jobs_[point]->has_routes) routes_.insert(result.routes.begin(), result.routes.end());
  }

  // Returns the points that have to be run.
  std::vector<size_t> look_up() {
    std::vector<size_t> wanted;
    for (size_t point = 0; point < design_.points(); ++point) {
      auto& [folder, result] = outcome_.points[point];
      if (const std::string& error = hardware_of(point).error; !error.empty()) {
        result = Result::failure("bad_input", error);
        continue;
      }
      result = Result::failure("lost", "it was stopped before it saved a result");
      const std::string key = digest(jobs_[point]->digest + hardware_of(point).digest + code_of(point));
      folder =
          fmt::format("{}/points/{}-{}", manner_.folder, report::file_name_from(design_.workload_of(point).name), key);
      if (twins_[folder].empty()) wanted.push_back(point);
      twins_[folder].push_back(point);
    }
    std::erase_if(wanted, [&](size_t point) {
      const std::optional<Result> saved = load_result(outcome_.points[point].folder);
      const bool usable = saved && !manner_.fresh && saved->stands(jobs_[point]->sweep_outputs);
      usable ? settle(point, *saved) : forget_result(outcome_.points[point].folder);
      outcome_.saved += usable ? twins_[outcome_.points[point].folder].size() : 0;
      return usable;
    });
    return wanted;
  }

  // Drops the points whose builds fail.
  void build_for(std::vector<size_t>& wanted) {
    std::vector<size_t> builders;
    std::set<std::string> products{""};
    for (const size_t point : wanted) {
      const std::string& product = jobs_[point]->build.product;
      if (!products.insert(product).second) continue;
      if (manner_.fresh) fs::remove(product);
      if (!fs::exists(product)) builders.push_back(point);
    }
    if (builders.empty()) return;
    progress_.begin(builders.size(), fmt::format("Compiling {}.", report::counted(builders.size(), "source")));
    run_in_children(
        builders.size(), manner_.at_once == 0 || manner_.slurm ? processors() : manner_.at_once,
        [&](size_t number) { run_build(jobs_[builders[number]]->build); },
        [&](size_t number) {
          progress_.step(design_.workload_of(builders[number]).name);
          return true;
        });
    std::erase_if(wanted, [&](size_t point) {
      const Build& build = jobs_[point]->build;
      const std::string failure = build.product.empty() ? "" : failure_of(build);
      if (!failure.empty()) settle(point, Result::failure("build_failed", failure));
      return !failure.empty();
    });
  }

  [[nodiscard]] std::vector<Task> tasks_for(const std::vector<size_t>& wanted, size_t threads) const {
    std::vector<Task> tasks;
    for (const size_t point : wanted) {
      Task& task = tasks.emplace_back(Task{outcome_.points[point].folder, jobs_[point], hardware_of(point).options});
      task.options.insert(task.options.end(), {"--code=" + code_of(point), fmt::format("--threads={}", threads)});
    }
    return tasks;
  }

  [[nodiscard]] SlurmArray slurm_array(size_t threads) const {
    std::string folders;
    for (const auto& [folder, twins] : twins_) folders += folder;
    return {fmt::format("{}/slurm/warpsim-{:.12}", manner_.folder, digest(folders)), manner_.at_once, threads,
            manner_.sbatch_options};
  }

  void simulate(const std::vector<size_t>& wanted) {
    // A point scales less well over threads than points do over processes, so threads only fill spare processors.
    const bool chooses_threads = manner_.threads == 0 && manner_.at_once == 0 && !manner_.slurm;
    const size_t threads = chooses_threads ? std::clamp<size_t>(processors() / wanted.size(), 1, 16)
                                           : std::max<size_t>(manner_.threads, 1);
    const std::vector<Task> tasks = tasks_for(wanted, threads);
    const auto done = [&](size_t number) {
      const size_t point = wanted[number];
      if (const std::optional<Result> result = load_result(tasks[number].folder)) settle(point, *result);
      const Result& result = outcome_.points[point].result;
      progress_.step(design_.label(point) + (result.ok() ? "" : ": " + result.status));
      return !mixed();
    };
    progress_.begin(tasks.size(),
                    fmt::format("Simulating {} of {}. If this is stopped, the same command resumes it.",
                                report::with_commas(tasks.size()), report::counted(design_.points(), "point")));
    if (manner_.slurm) return run_on_slurm(tasks, slurm_array(threads), progress_, done);
    const size_t at_once = manner_.at_once != 0 ? manner_.at_once : std::max<size_t>(processors() / threads, 1);
    run_in_children(tasks.size(), at_once, [&](size_t number) { run_task(tasks[number]); }, done);
  }

  const Design& design_;
  const Jobs& jobs_;
  const Manner& manner_;
  std::vector<Hardware> hardware_;
  Progress progress_;
  std::string code_;
  Outcome outcome_;
  std::set<std::string> routes_;
  std::map<std::string, std::vector<size_t>> twins_;  // Points, by their folder.
};

}  // namespace

Outcome run_sweep(const Design& design, const Jobs& jobs, const Manner& manner) {
  return Runner(design, jobs, manner).run();
}

}  // namespace warpsim::sweep
