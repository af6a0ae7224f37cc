// What the page needs for its occupancy curves and its roofline.
#include <algorithm>

#include "isa/types.h"
#include "sim/config/sm_parameters.h"
#include "sim/gpu/occupancy.h"
#include "sim/sm/op_costs.h"
#include "sim/stats/counters.h"
#include "traces/profile.h"

namespace warpsim::traces {
namespace {

using report::figure;
using report::Json;

struct Axis {
  uint32_t gpu::BlockNeeds::* need;
  uint64_t first;
  uint64_t last;
  uint64_t step;
};

// A point holds until the next. Each step starts one past a multiple of the axis's.
Json curve(const config::Config& config, gpu::BlockNeeds needs, const Axis& axis) {
  const uint32_t current = needs.*axis.need;
  Json points = Json::array();
  const auto add = [&](uint64_t x, bool always) {
    needs.*axis.need = x;
    const Json pct = figure(gpu::occupancy(config, needs).theoretical_pct);
    if (always || points.back()[1] != pct) points.push_back({x, pct});
  };
  add(axis.first, true);
  for (uint64_t x = 1; x < axis.last; x += axis.step) add(x, false);
  add(axis.last, true);
  return {{"current", current}, {"points", std::move(points)}};
}

// For each lane. A fused multiply-add is two.
double flops_of(const isa::Instruction& instruction) {
  using enum isa::Opcode;
  const isa::Opcode opcode = instruction.opcode;
  if (opcode == mma) {
    constexpr double columns = 8;
    return 2 * columns * instruction.sources[0].width * 32 / isa::bits_of(instruction.types[1]);
  }
  if (!isa::is_float(instruction.type())) return 0;
  const double each = opcode == fma || opcode == mad ? 2 : opcode == add || opcode == mul ? 1 : 0;
  return isa::is_pair(instruction.type()) ? 2 * each : each;
}

const char* precision_of(const isa::Instruction& instruction) {
  if (instruction.opcode == isa::Opcode::mma) return "tensor";
  if (isa::is_half(instruction.type())) return "fp16";
  return instruction.type() == isa::Type::f64 ? "fp64" : "fp32";
}

// The tensor cores' depends on the type, so it is taken from the kernel if that uses them.
Json peak_flops(const config::Config& config, const isa::Kernel& kernel, double sub_cores) {
  const auto fused = [&](const config::PipeParameters& pipe, double width) {
    return figure(sub_cores * 2 * isa::warp_size * width / static_cast<double>(config[pipe.interval]));
  };
  double tensor = 2 * config[config::tensor::rate];
  const auto mma = std::ranges::find(kernel.code, isa::Opcode::mma, &isa::Instruction::opcode);
  if (mma != kernel.code.end())
    tensor = flops_of(*mma) * isa::warp_size / sm::cost_of(*mma, isa::Pipe::tensor, config).interval;
  return {{"fp32", fused(config::fma, config[config::fma_lite] ? 2 : 1)},
          {"fp64", fused(config::fp64, 1)},
          {"fp16", fused(config::fp16, 2)},
          {"tensor", figure(sub_cores * tensor)}};
}

}  // namespace

Json occupancy_curves(const config::Config& config, const Profile& profile) {
  using gpu::BlockNeeds;
  const auto& [x, y, z] = profile.record.block;
  const BlockNeeds needs{x * y * z, profile.record.registers_per_thread, profile.shared_bytes};
  const uint64_t carveout = std::ranges::max(config[config::shared::carveouts]);
  const uint64_t most_shared = carveout - std::min(carveout, config[config::shared::reserved]);
  return {
      {"block_size",
       curve(config, needs, {&BlockNeeds::threads, 1, config[config::block::max_threads], isa::warp_size})},
      {"registers", curve(config, needs,
                          {&BlockNeeds::registers_per_thread, 1, config[config::block::max_registers_per_thread], 1})},
      {"shared_bytes",
       curve(config, needs, {&BlockNeeds::shared_bytes, 0, most_shared, config[config::shared::granule]})}};
}

Json roofline(const config::Config& config, const Profile& profile) {
  const stats::Timing& timing = profile.record.timing.value();
  const stats::Counts& counts = timing.counts;
  Json flops = {{"fp32", 0}, {"fp64", 0}, {"fp16", 0}, {"tensor", 0}};
  uint64_t sectors = 0;
  for (size_t pc = 0; pc < profile.kernel->code.size(); ++pc) {
    const isa::Instruction& instruction = profile.kernel->code[pc];
    const uint64_t lanes = profile.issued_as(pc).enabled_lanes / profile.issues_each(pc);
    const double done = flops_of(instruction) * static_cast<double>(lanes);
    Json& sum = flops[precision_of(instruction)];
    sum = figure(sum.get<double>() + done);
    sectors += profile.instructions[pc].sectors;
  }
  const uint64_t pass_bytes = 4 * config[config::shared::banks];
  return {{"flops", std::move(flops)},
          {"peak_flops_per_cycle", peak_flops(config, *profile.kernel, timing.peak_ipc)},
          {"bytes",
           {{"dram", counts[stats::dram_read_bytes] + counts[stats::dram_write_bytes]},
            {"l2", (counts[stats::l2_hits] + counts[stats::l2_misses]) * memory::sector_bytes},
            {"l1", sectors * memory::sector_bytes + counts[stats::shared_wavefronts] * pass_bytes}}},
          {"peak_bytes_per_cycle",
           {{"dram", figure(timing.peak_dram_bytes_per_cycle)},
            {"l2", figure(timing.peak_l2_bytes_per_cycle)},
            {"l1", config[config::sm::count] * pass_bytes}}}};
}

}  // namespace warpsim::traces
