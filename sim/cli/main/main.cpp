// Turns errors into exit statuses.
#include <csignal>
#include <cstdio>
#include <stdexcept>

#include "sim/cli/command.h"

int main(int argc, char** argv) {
  // Passing a limit on file size is then an error like a full disk. Unlike SIG_IGN, children do not inherit this.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const int status = warpsim::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::bad_alloc&) {
    std::fputs("warpsim: out of memory\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsim: %s\n", error.what());
    return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
  }
}
