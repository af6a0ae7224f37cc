#include "sim/sweep/slurm.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <ostream>
#include <stdexcept>
#include <thread>

#include "isa/binary/cache.h"
#include "sim/config/input.h"
#include "sim/report/document.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"
#include "sim/sweep/child.h"
#include "sim/sweep/result.h"

namespace warpsim::sweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataFiles, files, local)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, command, outputs, folder, data, input, environment, stamps, sweep_outputs)

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Json = nlohmann::json;

constexpr int format = 2;

// Slurm hands the script its arguments as they are, so no shell reads a file's name.
constexpr const char* script = "#!/bin/sh\nexec \"$@\"\n";

std::string ask(const Words& argv) {
  const Output output = output_of(argv);
  if (output.status != 0)
    throw std::invalid_argument(fmt::format("--slurm: {} failed: {}", argv.front(), config::trim(output.errors)));
  return std::string(config::trim(output.text));
}

// slurm.conf(5): MaxArraySize bounds the indices, and SchedulerParameters may bound their number further.
size_t largest_array() {
  const std::string settings = ask({"scontrol", "show", "config"});
  size_t largest = SIZE_MAX;
  for (const char* name : {"MaxArraySize", "max_array_tasks"}) {
    const size_t equals = settings.find('=', settings.find(name));
    if (equals != std::string::npos)
      largest = std::min<size_t>(largest, std::strtoull(&settings[equals + 1], nullptr, 10));
  }
  if (largest == 0) throw std::invalid_argument("--slurm: this cluster allows no job arrays: its MaxArraySize is 0");
  return largest;
}

// sbatch(1) reads a log's whole path as a pattern, in which % can be escaped and a backslash cannot.
std::string log_pattern(const std::string& folder) {
  if (folder.find('\\') != std::string::npos) return "/dev/null";
  std::string pattern;
  for (const char letter : folder) pattern.append(letter == '%' ? 2 : 1, letter);
  return pattern + "/%a.log";
}

// In CBOR, which unlike JSON can hold any file's name.
void write_list(const std::string& path, const std::vector<Task>& tasks, const std::vector<size_t>& wanted,
                size_t elements) {
  Json list{{"format", format}, {"elements", elements}};
  for (const size_t number : wanted) {
    const Task& task = tasks[number];
    if (!list["jobs"].contains(task.job->digest)) list["jobs"][task.job->digest] = *task.job;
    list["tasks"].push_back({{"folder", task.folder}, {"job", task.job->digest}, {"options", task.options}});
  }
  std::string bytes;
  Json::to_cbor(list, bytes);
  report::write_output(path, [&](std::ostream& out) { out << bytes; });
}

class Submission {
 public:
  Submission(const std::vector<Task>& tasks, const SlurmArray& array, Progress& progress,
             const std::function<bool(size_t)>& done)
      : tasks_(tasks),
        array_(array),
        progress_(progress),
        done_(done),
        name_(fs::path(array.folder).filename()),
        waiting_(tasks.size()) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
  }

  void run() {
    if (!ask(queue_query()).empty()) {
      progress_.say(fmt::format("Waiting for the job {}, which Slurm already has.", name_));
      wait();
    }
    if (waiting_.empty()) return;
    submit();
    wait();
    if (!waiting_.empty())
      progress_.say(fmt::format("The job ended with {} unfinished. Its logs are in {}.",
                                report::counted(waiting_.size(), "point"), array_.folder));
  }

 private:
  [[nodiscard]] Words queue_query() const { return {"squeue", "--me", "--noheader", "--format=%A", "--name=" + name_}; }

  // With more tasks than an array may have elements, each element takes several.
  void submit() {
    const size_t elements = std::min(waiting_.size(), largest_array());
    fs::create_directories(array_.folder);
    write_list(array_.folder + "/tasks", tasks_, waiting_, elements);
    report::write_output(array_.folder + "/script", [](std::ostream& out) { out << script; });
    Words argv{"sbatch",
               "--parsable",
               "--nodes=1",
               fmt::format("--cpus-per-task={}", array_.threads),
               "--chdir=" + array_.folder,
               "--output=" + log_pattern(array_.folder)};
    argv.insert(argv.end(), array_.sbatch_options.begin(), array_.sbatch_options.end());
    argv.insert(
        argv.end(),
        {"--job-name=" + name_,
         fmt::format("--array=0-{}{}", elements - 1, array_.at_once == 0 ? "" : fmt::format("%{}", array_.at_once)),
         array_.folder + "/script", own_program(), "sweep", std::string(array_option), array_.folder + "/tasks"});
    const std::string job = ask(argv);
    progress_.say(
        fmt::format("Submitted job {0}, an array of {1}. It goes on if this command is stopped; `scancel {0}` ends it.",
                    job.substr(0, job.find(';')), report::with_commas(elements)));
  }

  // The controller is asked less and less often. If it does not answer, the job may well be running still.
  void wait() {
    for (auto pause = 200ms; collect(); pause = std::min<std::chrono::milliseconds>(pause * 9 / 8, 30s)) {
      std::this_thread::sleep_for(pause);
      if (const Output queue = output_of(queue_query()); queue.status == 0 && queue.text.empty()) {
        collect();
        return;
      }
    }
  }

  // Returns whether any task is left.
  bool collect() {
    bool go_on = true;
    std::erase_if(waiting_, [&](size_t number) {
      const bool saved = load_result(tasks_[number].folder).has_value();
      go_on = go_on && (!saved || done_(number));
      return saved;
    });
    if (!go_on) {
      output_of({"scancel", "--me", "--name=" + name_});
      waiting_.clear();
    }
    return !waiting_.empty();
  }

  const std::vector<Task>& tasks_;
  const SlurmArray& array_;
  Progress& progress_;
  const std::function<bool(size_t)>& done_;
  std::string name_;
  std::vector<size_t> waiting_;
};

}  // namespace

void run_on_slurm(const std::vector<Task>& tasks, const SlurmArray& array, Progress& progress,
                  const std::function<bool(size_t)>& done) {
  Submission(tasks, array, progress, done).run();
}

void run_array_element(const std::string& list) {
  const Json saved = Json::from_cbor(config::read_file(list), true, false);
  if (!saved.contains("format") || saved["format"] != format)
    throw std::invalid_argument(fmt::format("{}: not a list of tasks of format {}", list, format));
  const size_t elements = saved.at("elements");
  const size_t first = config::at_place("SLURM_ARRAY_TASK_ID", [&] {
    return config::parse_integer(isa::binary::environment("SLURM_ARRAY_TASK_ID"), 0, elements - 1);
  });
  std::vector<Task> tasks;
  for (size_t number = first; number < saved.at("tasks").size(); number += elements) {
    const Json& task = saved["tasks"][number];
    const Json& job = saved.at("jobs").at(task.at("job").get<std::string>());
    tasks.push_back({task.at("folder"), std::make_shared<Job>(job.get<Job>()), task.at("options")});
  }
  run_in_children(tasks.size(), 1, [&](size_t number) { run_task(tasks[number]); }, [](size_t) { return true; });
}

}  // namespace warpsim::sweep
