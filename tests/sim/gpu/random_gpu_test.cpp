// Any legal configuration gives the results of a functional run, and ends. Values are drawn from the parameters' own
// ranges, ends included. WARPSIM_SEEDS=FIRST,COUNT tries other seeds, and prints each.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "sim/config/input.h"
#include "sim/config/memory_parameters.h"
#include "sim/config/presets.h"
#include "tests/sim/gpu/programs.h"

namespace warpsim::gpu {
namespace {

using config::Parameter;
using Changes = std::vector<std::string>;

class Draw {
 public:
  explicit Draw(uint64_t seed) : random_(seed) {}

  uint64_t below(uint64_t bound) { return random_() % bound; }

  // From a few changes to many.
  Changes changes() {
    const uint64_t rarity = 4U << below(4);
    Changes drawn;
    for (const Parameter* parameter : config::parameters_by_section()) {
      if (below(parameter->choices ? 2 : rarity) == 0)
        drawn.push_back(fmt::format("{}={}", parameter->key, value(*parameter)));
    }
    // Last, so that they hold: slices divide among the partitions, and the programs' buffers fit.
    const uint64_t partitions = number(config::l2::partitions);
    const uint64_t slices =
        std::max<uint64_t>(static_cast<uint64_t>(number(config::l2::slices)) / partitions, 1) * partitions;
    drawn.push_back(fmt::format("l2.partitions={}", partitions));
    drawn.push_back(fmt::format("l2.slices={}", slices));
    drawn.push_back(fmt::format("dram.size={}", std::max(number(config::dram::size), 16 * config::mebi)));
    return drawn;
  }

 private:
  // An end of the range, or else any order of magnitude within it.
  double number(const Parameter& parameter) {
    const auto [least, most] = parameter.range;
    const uint64_t kind = below(8);
    const double share = static_cast<double>(below(1000)) / 1000;
    const double drawn = kind < 2 ? least : kind == 2 ? most : least - 1 + std::pow(most - least + 1, share);
    return std::clamp(parameter.kind == Parameter::Kind::real ? drawn : std::round(drawn), least, most);
  }

  std::string value(const Parameter& parameter) {
    if (parameter.choices) return parameter.choices()[below(parameter.choices().size())];
    if (parameter.kind == Parameter::Kind::flag) return fmt::to_string(below(2) == 0);
    std::string text = fmt::to_string(number(parameter));
    while (parameter.kind == Parameter::Kind::list && below(4) != 0) text += fmt::format(",{}", number(parameter));
    return text;
  }

  std::mt19937_64 random_;
};

const std::vector<uint32_t>& expected_results(size_t program) {
  static const auto all = [] {
    std::vector<std::vector<uint32_t>> results;
    for (const Program& each : programs()) {
      Rig rig({}, {.functional = true}, "h100");
      each.run(rig);
      results.push_back(rig.output(result_words));
    }
    return results;
  }();
  return all[program];
}

// Returns how many of the programs fit on that GPU.
size_t check(const std::string& gpu, const Changes& changes, const Options& options = {.threads = 1}) {
  SCOPED_TRACE(fmt::format("--gpu {} --set {}", gpu, fmt::join(changes, " --set ")));
  size_t ran = 0;
  for (size_t i = 0; i < programs().size(); ++i) {
    SCOPED_TRACE(programs()[i].name);
    Rig rig(changes, options, gpu);
    try {
      programs()[i].run(rig);
      ++ran;
      EXPECT_TRUE(rig.output(result_words) == expected_results(i));
      for (const stats::LaunchRecord& launch : rig.device.launches())
        EXPECT_EQ(launch.timing.value().stalls.total(), launch.timing.value().warp_cycles);
    } catch (const BadLaunch&) {
      continue;
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
  }
  return ran;
}

TEST(AnyGpu, DrawnAtRandom) {
  const char* chosen = std::getenv("WARPSIM_SEEDS");
  const std::vector<std::string> range = config::split(chosen != nullptr ? chosen : "0,30", ',');
  const uint64_t first = std::stoull(range.at(0));
  const uint64_t count = std::stoull(range.at(1));
  size_t ran = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    Draw draw(seed);
    const Changes changes = draw.changes();
    const char* gpu = draw.below(2) == 0 ? "h100" : "tiny";
    if (chosen != nullptr) fmt::print(stderr, "{}: {} {}\n", seed, gpu, fmt::join(changes, " "));
    ran += check(gpu, changes, {.cold_caches = draw.below(2) == 0, .threads = 1, .shuffle_seed = seed});
  }
  EXPECT_GT(ran, count * programs().size() / 2) << "most launches were refused, so little was tried";
}

TEST(AnyGpu, WithOddAndExtremeCounts) {
  for (const Changes& changes : std::vector<Changes>{
           {"sm.count=1", "dram.channels=3", "l2.size=21KiB", "l2.slices=6", "l2.ways=7"},
           {"sm.count=1000", "dram.channels=144", "l1.size=77KiB", "l1.ways=5"},
           {"dram.channels=24", "lsu.queue=1", "lsu.short_queue=1", "texture.queue=1", "xu.queue=1", "dram.queue=1",
            "l1.max_reads=1", "l1.max_writes=1", "l2.max_misses=1", "launch.max_concurrent=1"}}) {
    EXPECT_EQ(check("h100", changes), programs().size());
  }
}

// A sector takes 1.6e8 cycles, so these 4,096 take more than the clock can count.
TEST(AnyGpu, TooSlowForTheClockIsStopped) {
  Rig rig({"sm.clock=100000", "dram.clock=1", "dram.bus_bits=8", "dram.efficiency=0.01"});
  EXPECT_THROW(rig.time(R"(s2r r0, tid_x
                           mad.wide.u32 r4:5, r0, 128, in
                           ld.global.b32 r2, [r4:5]
                           ld.global.b32 r2, [r4:5 + 32]
                           ld.global.b32 r2, [r4:5 + 64]
                           ld.global.b32 r2, [r4:5 + 96])",
                        1024),
               exec::Fault);
}

// At a byte in 100,000 cycles, 16 MiB take 1.7e12 cycles.
TEST(AnyGpu, ACopyTooSlowForTheClockIsStopped) {
  Rig rig({"sm.clock=100000", "host.bandwidth=0.001"});
  rig.device.enqueue(default_stream, {.path = Task::Path::to_host, .bytes = 16U << 20U});
  try {
    rig.device.synchronize();
    FAIL();
  } catch (const exec::Fault& fault) {
    EXPECT_EQ(fault.kind, exec::Fault::Kind::limit);
  }
}

TEST(AnyGpu, OfThePresets) {
  for (const auto& [name, text] : config::presets()) EXPECT_EQ(check(std::string(name), {}), programs().size());
}

}  // namespace
}  // namespace warpsim::gpu
