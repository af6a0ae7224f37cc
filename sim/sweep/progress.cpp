#include "sim/sweep/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "sim/report/output_file.h"
#include "sim/report/wording.h"

namespace warpsim::sweep {
namespace {

using namespace std::chrono_literals;

std::string clock_text(int64_t seconds) {
  return seconds < 3600 ? fmt::format("{}:{:02}", seconds / 60, seconds % 60)
                        : fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

void Progress::say(const std::string& text) {
  clear();
  if (!quiet_) report::say(stderr, text + "\n");
}

void Progress::begin(size_t steps, const std::string& text) {
  say(text);
  steps_ = steps;
  done_ = 0;
  start_ = shown_ = std::chrono::steady_clock::now();
}

void Progress::step(const std::string& text) {
  const auto now = std::chrono::steady_clock::now();
  const bool terminal = isatty(STDERR_FILENO) != 0;
  ++done_;
  if (quiet_ || (!terminal && now - shown_ < 1s && done_ != steps_)) return;
  shown_ = now;
  const auto left = (now - start_) / done_ * (steps_ - done_);
  const std::string line =
      fmt::format("[{}/{}] {} gone, about {} left: {}", done_, steps_, clock_text((now - start_) / 1s),
                  clock_text(static_cast<int64_t>(left / 1s)), text);
  on_screen_ = terminal;
  report::say(stderr, terminal ? "\r" + report::fitted(line, 79) + "\x1b[K" : report::fitted(line, 200) + "\n");
}

void Progress::clear() {
  if (on_screen_) std::fputs("\r\x1b[K", stderr);
  on_screen_ = false;
}

}  // namespace warpsim::sweep
