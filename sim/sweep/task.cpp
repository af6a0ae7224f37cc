#include "sim/sweep/task.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "isa/binary/file.h"
#include "sim/config/input.h"
#include "sim/sweep/child.h"
#include "sim/sweep/likeness.h"
#include "sim/sweep/result.h"
#include "sim/sweep/watch.h"

namespace warpsim::sweep {
namespace {

namespace fs = std::filesystem;

// A folder for one process at a time: another sweep may want it, or what is left of one that was killed.
// On a file system with no locks, there is no waiting.
class Claim {
 public:
  explicit Claim(fs::path folder) : folder_(std::move(folder)), lock_(open_lock(folder_)) {
    flock(lock_.descriptor(), LOCK_EX);
  }

  void empty() const {
    for (const auto& entry : fs::directory_iterator(folder_)) {
      if (entry.path().filename() != ".lock") fs::remove_all(entry);
    }
  }

 private:
  // Children inherit it, so that it lasts until the last has ended.
  static int open_lock(const fs::path& folder) {
    fs::create_directories(folder);
    return open((folder / ".lock").c_str(), O_RDWR | O_CREAT, 0666);
  }

  fs::path folder_;
  isa::binary::File lock_;
};

// Empty if every file is as it was.
std::string change_among(const Stamps& stamps) {
  for (const auto& [path, stamp] : stamps) {
    if (stamp_of(path) != stamp) return path + " changed while the sweep was running; run the sweep again";
  }
  return "";
}

std::string log_of(const Build& build) { return fs::path(build.product).replace_filename("log"); }

std::string last_line_of(const std::string& path) {
  return config::split(config::trim(config::read_file(path)), '\n').back();
}

Words command_of(const Task& task) {
  const Job& job = *task.job;
  Words argv{own_program(), job.command.front(), "--json=" + task.folder + "/report.json"};
  argv.insert(argv.end(), task.options.begin(), task.options.end());
  for (size_t i = 0; i < job.outputs.size(); i += 2)
    argv.push_back(fmt::format("{}{}/{}", job.outputs[i], task.folder, job.outputs[i + 1]));
  argv.insert(argv.end(), job.command.begin() + 1, job.command.end());
  return argv;
}

// In the child.
void set_up(const Task& task, const std::string& working_folder) {
  redirect(STDOUT_FILENO, task.folder + "/stdout");
  redirect(STDERR_FILENO, task.folder + "/stderr");
  redirect(STDIN_FILENO, task.job->input.empty() ? "/dev/null" : task.job->input);
  fs::current_path(working_folder);
  setenv("PWD", working_folder.c_str(), 1);
  for (const auto& [name, value] : task.job->environment) setenv(name.c_str(), value.c_str(), 1);
}

struct Ending {
  int status = 0;
  std::optional<Footprint> footprint;  // Nothing if what it depends on is not known.
};

Ending run_kernels(const Task& task) {
  return {run_command(command_of(task), [&] { set_up(task, task.folder); }), Footprint{}};
}

// If it reaches for something above its likeness, such as ../data, it starts again in a larger one.
Ending run_program(const Task& task, const Claim& claim) {
  for (DataFiles data = task.job->data;; claim.empty()) {
    const timespec start = file_time_now();
    const Likeness likeness(task.job->folder, data, task.folder + "/files");
    const Watched watched = run_watched(command_of(task), [&] { set_up(task, likeness.working_folder()); });
    const size_t known = data.local.size();
    std::map<std::string, Use> uses;
    for (const auto& [path, use] : watched.uses) {
      const std::string original = likeness.original_of(path);
      uses[original] = std::max(uses[original], use);
      if (use != Use::overwritten && likeness.lacks(path)) data.local.insert(path_from("/", original));
    }
    if (data.local.size() == known)
      return {watched.status, watched.complete ? footprint_of(*task.job, uses, start) : std::nullopt};
  }
}

Result outcome_of(const Task& task, int status, std::string& rows) {
  if (const std::string change = change_among(task.job->stamps); !change.empty())
    return Result::failure("input_changed", change);
  const std::string ending = status > signal_status && status < signal_status + NSIG
                                 ? fmt::format("was ended by a signal: {}", strsignal(status - signal_status))
                                 : fmt::format("exited with status {}", status);
  if (!fs::exists(task.folder + "/report.json")) {
    return Result::failure("crashed",
                           status > signal_status ? "warpsim " + ending : last_line_of(task.folder + "/stderr"));
  }
  Result result = Result::of_report(config::read_file(task.folder + "/report.json"), rows);
  if (result.ok() && status != 0) return Result::failure("program_failed", "the program " + ending);
  if (result.ok() && rows.empty()) return Result::failure("no_launches", "the program launched no kernel");
  return result;
}

// A message must not depend on where results are kept.
void drop_folder(std::string& message, const std::string& folder) {
  for (size_t at = message.find(folder); at != std::string::npos; at = message.find(folder))
    message.erase(at, folder.size());
}

}  // namespace

void run_build(const Build& build) {
  const Claim claim(fs::path(build.product).parent_path());
  if (fs::exists(build.product)) return;
  claim.empty();
  redirect(STDERR_FILENO, log_of(build));
  try {
    const std::string partial = build.product + ".partial";
    build.compile_to(partial);
    if (const std::string change = change_among(build.stamps); !change.empty()) throw std::runtime_error(change);
    fs::rename(partial, build.product);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
}

std::string failure_of(const Build& build) {
  if (fs::exists(build.product)) return "";
  for (const std::string& line : config::split(config::read_file(log_of(build)), '\n')) {
    if (line.find("error") != std::string::npos || line.find("fatal") != std::string::npos) return line;
  }
  const std::string last = last_line_of(log_of(build));
  return last.empty() ? "the compiler was stopped" : last;
}

void run_task(const Task& task) {
  const Claim claim(task.folder);
  if (load_result(task.folder)) return;
  claim.empty();
  const Ending ending = task.job->folder.empty() ? run_kernels(task) : run_program(task, claim);
  std::string rows;
  Result result = outcome_of(task, ending.status, rows);
  result.settled = result.settled && ending.footprint.has_value();
  result.footprint = ending.footprint.value_or(Footprint{});
  for (const char* level : {".", "../.."}) drop_folder(result.error, path_from(task.folder, level) + "/");
  save_result(task.folder, result, result.ok() ? rows : "");
}

}  // namespace warpsim::sweep
