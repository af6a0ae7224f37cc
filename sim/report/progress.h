// A line on stderr that shows how far a long launch has got.
#pragma once

#include <chrono>

#include "sim/gpu/device.h"

namespace warpsim::report {

// On a terminal, the line appears after a second and is redrawn in place. In a log, there is one every half minute.
class ProgressLine {
 public:
  ProgressLine() = default;
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  // For gpu::Options::on_progress.
  void show(const gpu::Progress& progress);
  // Call this before anything else is printed.
  void clear();

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point logged_ = start_;
  bool on_screen_ = false;
};

}  // namespace warpsim::report
