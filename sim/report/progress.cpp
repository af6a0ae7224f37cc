#include "sim/report/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "sim/report/kernel_name.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"

namespace warpsim::report {

using namespace std::chrono_literals;

void ProgressLine::show(const gpu::Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  const bool terminal = isatty(STDERR_FILENO) != 0;
  if (progress.launch == nullptr || now - logged_ < (terminal ? 1s : 30s)) return;

  const std::string line =
      fmt::format("[{} s] {}: {} of {}, {:.1f} M instructions", (now - start_) / 1s,
                  fitted(short_name(progress.launch->kernel), 24), with_commas(progress.blocks_done),
                  counted(progress.blocks, "block"), static_cast<double>(progress.warp_instructions) / 1e6);
  if (terminal) {
    say(stderr, "\r" + fitted(line, 79) + "\x1b[K");
    on_screen_ = true;
  } else {
    say(stderr, "warpsim: " + line + "\n");
    logged_ = now;
  }
}

void ProgressLine::clear() {
  if (on_screen_) std::fputs("\r\x1b[K", stderr);
  on_screen_ = false;
}

}  // namespace warpsim::report
