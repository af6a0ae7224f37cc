#include "sim/gpu/engine.h"

#include <fmt/core.h>

namespace warpsim::gpu {

void check_limits(const Options& options, const Progress& progress, std::span<exec::Core* const> cores) {
  const auto check = [&](uint64_t value, uint64_t limit, const char* unit, const char* option) {
    if (limit == 0 || value <= limit) return;
    exec::Fault fault(exec::Fault::Kind::limit,
                      fmt::format("{} passed the limit of {} {} ({}), with {} of {} blocks done{}",
                                  exec::demangled(progress.launch->kernel), limit, unit, option, progress.blocks_done,
                                  progress.blocks, exec::whereabouts(cores, progress.launch->kernel)));
    fault.kernel = progress.launch->kernel;
    throw std::move(fault);
  };
  check(progress.cycles, options.max_cycles, "cycles", "--max-cycles");
  check(progress.warp_instructions, options.max_instructions, "warp instructions", "--max-instructions");
}

}  // namespace warpsim::gpu
