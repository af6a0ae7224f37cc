// Writes and reads the files of a session.
#include "sim/session/folder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "sim/config/input.h"
#include "sim/session/installation.h"
#include "sim/session/interrupt.h"
#include "sim/session/names.h"
#include "sim/session/process_name.h"

namespace warpsim::session {
namespace {

namespace fs = std::filesystem;

void append_to(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::app);
  if (!(file << text << std::flush))
    throw std::system_error(errno, std::generic_category(), path.string() + ": cannot write");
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

// An option and its value, each ended by a zero, which no word of a command line can hold. An operand has no name.
std::string pack(const Arguments& arguments) {
  std::string text;
  for (const auto& [name, values] : arguments.values) {
    for (const std::string& value : values) text += fmt::format("{1}{0}{2}{0}", '\0', name, value);
  }
  for (const std::string& operand : arguments.operands) text += fmt::format("{0}{1}{0}", '\0', operand);
  return text;
}

Arguments unpack(const std::string& text) {
  Arguments arguments;
  std::istringstream words(text);
  for (std::string name, value; std::getline(words, name, '\0') && std::getline(words, value, '\0');) {
    (name.empty() ? arguments.operands : arguments.values[name]).push_back(value);
  }
  return arguments;
}

}  // namespace

std::map<std::string, std::string> open_session(const Settings& settings) {
  const fs::path root = settings.folder;
  append_to(root / "options", pack(settings.arguments));
  append_to(root / "gpu.toml", settings.config.to_toml());
  append_to(root / "stderr", identity_of_stderr());

  std::string hooks = installed("lib/warpsim/loader_hook.so");
  if (hooks.find(':') != std::string::npos) {
    throw std::invalid_argument(fmt::format("{}: LD_AUDIT cannot name a path with a colon; move warpsim", hooks));
  }
  if (const char* others = std::getenv("LD_AUDIT")) hooks += fmt::format(":{}", others);

  // OpenCL's loaders find platforms in the .icd files of one folder, and Khronos's also in a list of libraries.
  append_to(root / "warpsim.icd", installed("lib/warpsim/opencl_icd.so") + '\n');
  return {{session_variable, root}, {"LD_AUDIT", hooks}, {"OCL_ICD_VENDORS", root / ""}, {"OCL_ICD_FILENAMES", ""}};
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
    report::Report process;
    for (std::string line; std::getline(file, line) && !file.eof();) process.merge(report::Report::from_line(line));
    report.merge(process, program);
  }
  if (const fs::path refusal = fs::path(folder) / refusal_file; fs::exists(refusal)) {
    report.fail(std::invalid_argument(config::read_file(refusal)));
  }
}

std::unique_ptr<Gpu> join_session() {
  const char* name = std::getenv(session_variable);
  if (name == nullptr) throw std::invalid_argument("this library works only under `warpsim exec`");
  const std::string folder = name;
  const std::string log = fmt::format("{}/{}.log", folder, new_process_name());
  append_to(log, command_line() + '\n');

  const auto sink = [folder, log](const report::Report& part) {
    append_to(log, part.to_line() + '\n');
    // The command prints the failure at its end. A test runner that keeps this process's output should have it too.
    if (!part.failure().empty() && identity_of_stderr() != config::read_file(folder + "/stderr")) {
      fmt::print(stderr, "warpsim: {}\n", part.failure());
    }
  };
  interrupt_kernels_on_signals();
  Settings settings(config::Config::load(folder + "/gpu.toml"), unpack(config::read_file(folder + "/options")), folder);
  return std::make_unique<Gpu>(std::move(settings), sink, stdout);
}

}  // namespace warpsim::session
