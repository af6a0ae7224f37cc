// Every parameter and every policy changes the outcome of some program, and every counter can count. The tests walk the
// registries, so a new one fails here until a program in programs.cpp shows it.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/config/input.h"
#include "sim/stats/counter.h"
#include "tests/sim/gpu/programs.h"

namespace warpsim::gpu {
namespace {

using config::Parameter;
using Changes = std::vector<std::string>;

// An H100 that is so small that the programs fill its caches and queues.
const Changes small_h100{"sm.count=2",   "l1.size=132KiB",     "l2.size=128KiB",
                         "l2.slices=4",  "l2.partition_run=1", "dram.channels=2",
                         "dram.banks=8", "fetch.preload=1KiB", "fetch.size=2KiB"};

Changes operator+(Changes changes, const Changes& more) {
  changes.insert(changes.end(), more.begin(), more.end());
  return changes;
}

struct Outcome {
  std::string text;  // Times and occupancy, or why it could not run.
  stats::Counts counts;

  bool operator==(const Outcome&) const = default;
};

const Outcome& outcome_of(const Program& program, const Changes& changes) {
  static std::map<std::pair<const Program*, Changes>, Outcome> known;
  const auto [entry, fresh] = known.try_emplace({&program, changes});
  Outcome& outcome = entry->second;
  if (!fresh) return outcome;
  try {
    Rig rig(small_h100 + changes, {.cold_caches = &program != programs().data(), .threads = 1}, "h100");
    program.run(rig);
    for (const stats::LaunchRecord& launch : rig.device.launches()) {
      const stats::Timing& timing = launch.timing.value();
      outcome.text += fmt::format("{} {} {} {}\n", timing.start_cycle, timing.cycles, timing.warp_cycles,
                                  launch.occupancy.blocks_per_sm);
      outcome.counts += timing.counts;
    }
  } catch (const BadLaunch&) {
    outcome.text = "cannot launch";
  } catch (const std::bad_optional_access&) {
    outcome.text = "out of memory";
  }
  return outcome;
}

bool some_program_differs(const Changes& first, const Changes& second) {
  return std::ranges::any_of(
      programs(), [&](const Program& program) { return outcome_of(program, first) != outcome_of(program, second); });
}

std::string assignment(const Parameter& parameter, const auto& value) {
  return fmt::format("{}={}", parameter.key, value);
}

// A policy's own keys are named SECTION.POLICY.KEY, and matter only once it is chosen.
Changes choosing_policy_of(const Parameter& parameter) {
  const std::vector<std::string> parts = config::split(parameter.key, '.');
  for (const Parameter* choice : Parameter::all()) {
    if (parts.size() == 3 && choice->choices && choice->key.starts_with(parts[0] + ".") &&
        std::ranges::count(choice->choices(), parts[1]) != 0) {
      return {assignment(*choice, parts[1])};
    }
  }
  return {};
}

// Mild ones first, since they are the quickest to run.
Changes other_values(const Parameter& parameter) {
  static const config::Config usual = config::Config::load("h100", small_h100);
  if (parameter.kind == Parameter::Kind::flag) return {assignment(parameter, true), assignment(parameter, false)};
  const config::Value& value = usual.value(parameter);
  const double now = parameter.kind == Parameter::Kind::integer ? static_cast<double>(std::get<uint64_t>(value))
                     : parameter.kind == Parameter::Kind::real  ? std::get<double>(value)
                                                                : 16384;
  Changes changes;
  for (const double other : {now * 2, parameter.range.least, parameter.range.most}) {
    changes.push_back(assignment(parameter, std::clamp(other, parameter.range.least, parameter.range.most)));
  }
  return changes;
}

TEST(Registry, NoNameIsDeclaredTwice) {
  std::set<std::string_view> names;
  for (const Parameter* each : Parameter::all()) EXPECT_TRUE(names.insert(each->key).second) << each->key;
  for (const stats::Counter* each : stats::Counter::all()) EXPECT_TRUE(names.insert(each->name).second) << each->name;
  for (const stats::Metric* each : stats::Metric::all()) EXPECT_TRUE(names.insert(each->name).second) << each->name;
}

TEST(Registry, EveryParameterChangesSomeOutcome) {
  // Only the runtimes read these. tests/sim/cli/presets_test.cpp has a program that sees them.
  const std::set<std::string_view> of_the_runtimes{"sm.compute_capability", "shared.default_limit"};
  for (const Parameter* parameter : Parameter::all()) {
    if (parameter->choices || of_the_runtimes.contains(parameter->key)) continue;
    const Changes base = choosing_policy_of(*parameter);
    EXPECT_TRUE(std::ranges::any_of(other_values(*parameter), [&](const std::string& change) {
      return some_program_differs(base, base + Changes{change});
    })) << parameter->key;
  }
}

TEST(Registry, NoTwoPoliciesAreTheSame) {
  for (const Parameter* parameter : Parameter::all()) {
    if (!parameter->choices) continue;
    const std::vector<std::string> names = parameter->choices();
    for (size_t i = 0; i < names.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        EXPECT_TRUE(some_program_differs({assignment(*parameter, names[i])}, {assignment(*parameter, names[j])}))
            << parameter->key << ": " << names[i] << " and " << names[j];
      }
    }
  }
}

TEST(Registry, EveryCounterCanCount) {
  stats::Counts total;
  for (const Parameter* parameter : Parameter::all()) {
    for (const std::string& name : parameter->choices ? parameter->choices() : Changes{}) {
      for (const Program& program : programs()) total += outcome_of(program, {assignment(*parameter, name)}).counts;
    }
  }
  for (const stats::Counter* counter : stats::Counter::all()) EXPECT_NE(total[*counter], 0) << counter->name;
  for (const stats::Metric* metric : stats::Metric::all()) EXPECT_NE(metric->of(total), 0) << metric->name;
}

TEST(Registry, AValueOutOfRangeNamesTheKeyAndItsRange) {
  for (const Parameter* parameter : Parameter::all()) {
    for (const double value : {parameter->range.least - 1, parameter->range.most * 2 + 2}) {
      try {
        config::Config::load("h100", {assignment(*parameter, value)});
        ADD_FAILURE() << assignment(*parameter, value);
      } catch (const std::invalid_argument& error) {
        const std::string expected = fmt::format("{} must be {}", parameter->key, config::allowed_values(*parameter));
        EXPECT_NE(std::string(error.what()).find(expected), std::string::npos) << error.what();
      }
    }
  }
}

}  // namespace
}  // namespace warpsim::gpu
