// Writes and reads the files of a session.
#include "sim/cuda/session/session.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "sim/config/input.h"
#include "sim/cuda/session/names.h"

namespace warpsim::cuda {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_notes = 20;  // Of one process: a call that fails in a loop may give a new reason each time.

// Every setting but the configuration, for writing and reading alike.
template <class S, class Visit>
void visit_options(S& settings, int& code, const Visit& visit) {
  auto& device = settings.device;
  visit(device.functional, device.cold_caches, device.threads, device.max_cycles, device.max_instructions,
        device.shuffle_seed, code, settings.quiet);
}

void append_to(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::app);
  if (!(file << text << std::flush)) throw std::runtime_error(fmt::format("cannot write {}", path.string()));
}

// Tells apart the files and pipes that stderr may be.
std::string identity_of_stderr() {
  struct stat status{};
  fstat(STDERR_FILENO, &status);
  return fmt::format("{} {}", status.st_dev, status.st_ino);
}

std::string command_line() {
  std::string words = config::read_file("/proc/self/cmdline");
  std::ranges::replace_if(words, [](char letter) { return letter == '\0' || letter == '\n'; }, ' ');
  return std::string(config::trim(words));
}

fs::path loader_hook() {
  const fs::path hook = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/warpsim/loader_hook.so";
  if (!fs::exists(hook)) throw std::runtime_error(fmt::format("{} is missing; build warpsim again", hook.string()));
  return hook;
}

}  // namespace

std::map<std::string, std::string> open_session(const std::string& folder, const Settings& settings) {
  const fs::path root = fs::absolute(folder);
  std::ostringstream options;
  int code = static_cast<int>(settings.code);
  visit_options(settings, code, [&](const auto&... values) { ((options << values << ' '), ...); });
  append_to(root / "options", options.str());
  append_to(root / "gpu.toml", settings.config.to_toml());
  append_to(root / "stderr", identity_of_stderr());

  std::string hooks = loader_hook();
  if (hooks.find(':') != std::string::npos) {
    throw std::invalid_argument(fmt::format("{}: LD_AUDIT cannot name a path with a colon; move warpsim", hooks));
  }
  if (const char* others = std::getenv("LD_AUDIT")) hooks += fmt::format(":{}", others);
  return {{session_variable, root}, {"LD_AUDIT", hooks}};
}

void collect_session(const std::string& folder, report::Report& report) {
  std::set<fs::path> logs;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".log") logs.insert(entry.path());
  }
  for (const fs::path& log : logs) {
    std::ifstream file(log);
    std::string program;
    std::getline(file, program);
    if (logs.size() == 1) program.clear();
    // A last line with no end is one that its process did not live to finish.
    for (std::string line; std::getline(file, line) && !file.eof();) {
      report.merge(report::Report::from_line(line), program);
    }
  }
  if (const fs::path refusal = fs::path(folder) / refusal_file; fs::exists(refusal)) {
    report.fail(std::invalid_argument(config::read_file(refusal)));
  }
}

std::string session_folder() {
  const char* folder = std::getenv(session_variable);
  if (folder == nullptr) throw std::invalid_argument("this CUDA runtime works only under `warpsim exec`");
  return folder;
}

Settings read_settings(const std::string& folder) {
  Settings settings{config::Config::load(folder + "/gpu.toml")};
  std::istringstream options(config::read_file(folder + "/options"));
  int code = 0;
  visit_options(settings, code, [&](auto&... values) { (options >> ... >> values); });
  settings.code = static_cast<isa::CodeChoice>(code);
  return settings;
}

Log::Log(const std::string& folder)
    : folder_(folder),
      path_(fmt::format("{}/{:020}-{}.log", folder, std::chrono::steady_clock::now().time_since_epoch().count(),
                        getpid())) {
  append_to(path_, command_line() + '\n');
}

void Log::add(const std::vector<stats::LaunchRecord>& launches) {
  size_t end = launches_written_;
  while (end < launches.size() && launches[end].finished) ++end;
  add_up_to(launches, end);
}

void Log::add_up_to(const std::vector<stats::LaunchRecord>& launches, size_t end) {
  std::string lines;
  for (; launches_written_ < end; ++launches_written_) {
    report::Report part;
    part.add({launches[launches_written_]});
    lines += part.to_line() + '\n';
  }
  if (!lines.empty()) append_to(path_, lines);
}

void Log::note(const std::string& text) {
  if (notes_.size() == max_notes || !notes_.insert(text).second) return;
  report::Report part;
  part.note(text);
  append(part);
}

void Log::fail(const std::exception& error) {
  report::Report part;
  part.fail(error);
  append(part);
  // The command prints the failure at its end. A test runner that keeps this process's output should have it too.
  if (identity_of_stderr() != config::read_file(folder_ + "/stderr")) fmt::print(stderr, "warpsim: {}\n", error.what());
}

void Log::append(const report::Report& part) const { append_to(path_, part.to_line() + '\n'); }

}  // namespace warpsim::cuda
