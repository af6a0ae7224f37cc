// `warpsim occupancy`: how many blocks fit on an SM, and what stops more.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/cli/launch/launch_file.h"
#include "sim/cli/simulation.h"
#include "sim/config/device_parameters.h"
#include "sim/config/input.h"
#include "sim/gpu/occupancy.h"
#include "sim/report/wording.h"
#include "sim/session/parameters.h"

namespace warpsim::cli {
namespace {

using config::at_place;
using report::counted;
using report::in_words;

constexpr uint32_t warp_size = 32;

OptionGroup kernel_options() {
  OptionGroup group = source_options();
  group.title = "The file's kernel";
  group.options.insert(group.options.begin(),
                       {{"--kernel", "NAME", "Which one, if there are several"}, session::code_option()});
  return group;
}

void add_kernel_needs(const Arguments& arguments, gpu::BlockNeeds& needs) {
  if (arguments.has("--registers"))
    throw std::invalid_argument("--registers: the kernel has its own count; to limit it, use --max-registers");
  SourceProgram source(source_of(arguments), session::read_code_option(arguments));
  const isa::Program& program = *source.program();
  const isa::Kernel kernel = program.lower(at_place(arguments.file(), [&] {
    return session::find_kernel(program.kernels(), arguments.text("--kernel").value_or(""));
  }));
  fmt::print("{}\n", session::signature_text(kernel.signature));
  needs.registers_per_thread = kernel.registers;
  needs.shared_bytes += kernel.shared_bytes;
}

// With no threads, if --block is not given.
gpu::BlockNeeds read_needs(const Arguments& arguments, const config::Config& config) {
  gpu::BlockNeeds needs;
  if (const auto text = arguments.text("--block")) {
    const isa::Dim3 block = at_place("--block", [&] { return parse_shape(*text); });
    const uint64_t most = config[config::block::max_threads];
    if (uint64_t{block.x} * block.y > most || block.count() > most) {
      throw std::invalid_argument(fmt::format("--block {}: a block has at most {}", *text, counted(most, "thread")));
    }
    needs.threads = static_cast<uint32_t>(block.count());
  }
  needs.shared_bytes =
      at_place("--shared", [&] { return parse_shared_bytes(arguments.text("--shared").value_or("0")); });
  if (const auto pct = arguments.integer("--carveout", 0, 100))
    needs.preferred_carveout_pct = static_cast<uint32_t>(*pct);

  if (!arguments.operands.empty()) {
    add_kernel_needs(arguments, needs);
  } else if (const std::string option = arguments.first_given(kernel_options()); !option.empty()) {
    throw std::invalid_argument(option + " needs a kernel's file");
  } else if (const auto registers =
                 arguments.integer("--registers", 1, config[config::block::max_registers_per_thread])) {
    needs.registers_per_thread = static_cast<uint32_t>(*registers);
  } else {
    throw std::invalid_argument("give a kernel's file, or --registers N");
  }
  return needs;
}

void print_limits(const config::Config& config, const gpu::BlockNeeds& needs) {
  const stats::Occupancy result = gpu::occupancy(config, needs);
  fmt::print("\nBlocks of {}: {:.1f}% occupancy, {} ({}) an SM, limited by {}\n", counted(needs.threads, "thread"),
             result.theoretical_pct, counted(result.blocks_per_sm, "block"), counted(result.warps_per_sm, "warp"),
             in_words(result.limiter));
  for (const stats::Occupancy::Limit& limit : result.limits) {
    fmt::print("  {:<14} room for {}\n", in_words(limit.resource), counted(limit.blocks, "block"));
  }
  if (result.blocks_per_sm == 0) fmt::print("Such a block cannot be launched.\n");
}

void print_block_sizes(const config::Config& config, gpu::BlockNeeds needs) {
  fmt::print("\nThreads  Blocks  Warps  Occupancy  Limited by\n");
  // 32, 64, 96, 128, 192, 256, 384 and so on.
  for (needs.threads = warp_size; needs.threads <= config[config::block::max_threads];
       needs.threads += std::max(warp_size, std::bit_floor(needs.threads) / 2)) {
    const stats::Occupancy result = gpu::occupancy(config, needs);
    fmt::print("{:>7}  {:>6}  {:>5}  {:>8.1f}%  {}\n", needs.threads, result.blocks_per_sm, result.warps_per_sm,
               result.theoretical_pct, in_words(result.limiter));
  }
}

int calculate(const Arguments& arguments) {
  const config::Config config = read_gpu_options(arguments);
  const gpu::BlockNeeds needs = read_needs(arguments, config);
  fmt::print("{} a thread and {} of shared memory a block, on {}\n", counted(needs.registers_per_thread, "register"),
             config::format_size(needs.shared_bytes), config.name());
  if (needs.threads != 0) print_limits(config, needs);
  print_block_sizes(config, needs);
  return 0;
}

}  // namespace

Command occupancy_command() {
  return {.name = "occupancy",
          .summary = "Work out how many blocks fit on an SM, and what stops more",
          .usage = {"FILE [--block X] [options]", "--registers N [--block X] [options]"},
          .examples = {"examples/vec_add.ptx --block 256", "--registers 72 --block 16,16 --shared 24KiB"},
          .options = {{"The block",
                       {{"--block", "X[,Y[,Z]]", "Its threads"},
                        {"--registers", "N", "Each thread's registers, if there is no file"},
                        {"--shared", "BYTES", "Its shared memory, beyond any that the kernel declares"},
                        {"--carveout", "PERCENT", "The preferred share of the largest shared memory"}}},
                      kernel_options(),
                      gpu_options()},
          .run = calculate};
}

}  // namespace warpsim::cli
