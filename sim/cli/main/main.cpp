// Turns errors into exit statuses.
#include <csignal>
#include <cstdio>
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/session/interrupt.h"

namespace {

constexpr int broken_pipe_status = 128 + SIGPIPE;  // As a shell gives for a program that it ended.

volatile std::sig_atomic_t reader_has_gone = 0;

bool lost_reader() { return reader_has_gone != 0 && std::ferror(stdout) != 0; }

}  // namespace

int main(int argc, char** argv) {
  // These writes then fail, and the run can finish its other files. Unlike SIG_IGN, children inherit neither.
  std::signal(SIGXFSZ, [](int) {});
  std::signal(SIGPIPE, [](int) { reader_has_gone = 1; });
  warpsim::session::interrupt_kernels_on_signals();
  try {
    const int status = warpsim::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    if (lost_reader()) return status != 0 ? status : broken_pipe_status;
    throw std::runtime_error("cannot write to standard output");
  } catch (const std::bad_alloc&) {
    std::fputs("warpsim: out of memory\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    if (lost_reader()) return broken_pipe_status;
    std::fprintf(stderr, "warpsim: %s\n", error.what());
    return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
  }
}
