#include "sim/gpu/engine.h"

#include <fmt/core.h>

#include <atomic>

namespace warpsim::gpu {
namespace {

std::atomic<int> devices_advancing = 0;
std::atomic<bool> interrupted = false;

}  // namespace

Interruptible::Interruptible() { ++devices_advancing; }
Interruptible::~Interruptible() { --devices_advancing; }

bool interrupt() {
  interrupted = devices_advancing != 0;
  return interrupted;
}

void check_clock(Cycle cycle) {
  // Times share their words with other fields, and some are worked out well ahead.
  if (cycle > memory::never / 2)
    throw exec::Fault(exec::Fault::Kind::limit, "the simulated clock has passed its limit of 2^39 cycles");
}

void check_limits(const Options& options, const Progress& progress, std::span<exec::Core* const> cores) {
  const auto stop = [&](const std::string& why) {
    const std::string& kernel = progress.launch->kernel;
    exec::Fault fault(exec::Fault::Kind::limit,
                      fmt::format("{} {}, with {} of {} blocks done{}", exec::demangled(kernel), why,
                                  progress.blocks_done, progress.blocks, exec::whereabouts(cores, kernel)));
    fault.kernel = kernel;
    throw std::move(fault);
  };
  const auto check = [&](uint64_t value, uint64_t limit, const char* unit, const char* option) {
    if (limit != 0 && value > limit) stop(fmt::format("passed the limit of {} {} ({})", limit, unit, option));
  };
  if (interrupted && interrupted.exchange(false)) stop("was interrupted");
  check(progress.cycles, options.max_cycles, "cycles", "--max-cycles");
  check(progress.warp_instructions, options.max_instructions, "warp instructions", "--max-instructions");
}

}  // namespace warpsim::gpu
