// How far a sweep has got, on stderr.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace warpsim::sweep {

// On a terminal, one line is redrawn in place. A log gets a line a second at most.
class Progress {
 public:
  explicit Progress(bool quiet) : quiet_(quiet) {}
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // A line that stays.
  void say(const std::string& text);
  // Starts the clock for so many steps.
  void begin(size_t steps, const std::string& text);
  void step(const std::string& text);

 private:
  void clear();

  bool quiet_;
  bool on_screen_ = false;
  size_t steps_ = 0;
  size_t done_ = 0;
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point shown_;
};

}  // namespace warpsim::sweep
