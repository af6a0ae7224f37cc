// A process's simulated GPU, with the tools that the options ask for, and the way from both to the run's report.
#pragma once

#include <cstddef>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/report/progress.h"
#include "sim/session/tool.h"

namespace warpsim::session {

class Gpu {
 public:
  // Takes a part of the report.
  using Sink = std::function<void(const report::Report&)>;

  // Kernels print to `out`.
  Gpu(Settings chosen, Sink sink, std::FILE* out);

  // After each wait: passes on the launches that have finished, and what the tools have found.
  void flush();
  // The same, with the launches that a failure cut short, and then the failure.
  void fail(const std::exception& error);
  // When the process has done with the device. Only the first call counts.
  void finish();
  // Something that the user should know. Only a process's first few are kept.
  void note(const std::string& text);

  const Settings settings;
  report::ProgressLine progress;
  gpu::Device device;

 private:
  void send_launches(size_t end);
  void ask_tools(void (Tool::*method)(report::Report&));

  Sink sink_;
  std::vector<std::unique_ptr<Tool>> tools_;
  size_t launches_sent_ = 0;
  std::set<std::string> notes_;
  bool finished_ = false;
};

}  // namespace warpsim::session
