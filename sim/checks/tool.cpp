// The checker's options, and its part in a run's report.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>

#include "sim/checks/checker.h"
#include "sim/checks/host_threads.h"
#include "sim/checks/leaks.h"
#include "sim/report/wording.h"
#include "sim/session/tool.h"

namespace warpsim::checks {
namespace {

bool is_wanted(const session::Settings& settings) {
  return settings.arguments.has("--check") || settings.arguments.has("--check-leaks");
}

class Tool final : public session::Tool {
 public:
  Tool(const session::Arguments& arguments, gpu::Device& device) : observers_(device.environment().observers) {
    const exec::Memory& memory = device.environment().memory;
    if (arguments.has("--check")) {
      observers_.push_back(&checker_.emplace(memory, findings_));
      device.observe(checker_->streams());
    }
    if (arguments.has("--check-leaks")) observers_.push_back(&leaks_.emplace(memory));
  }
  ~Tool() override {
    if (checker_) std::erase(observers_, &*checker_);
    if (leaks_) std::erase(observers_, &*leaks_);
  }
  Tool(const Tool&) = delete;
  Tool& operator=(const Tool&) = delete;

  void flush(report::Report& part) override { part.add_findings(findings_.take_news()); }
  void finish(report::Report& part) override {
    flush(part);
    if (leaks_) part.add_findings(leaks_->findings());
  }

 private:
  exec::Observers& observers_;
  Findings findings_;
  std::optional<Checker> checker_;
  std::optional<Leaks> leaks_;
};

std::unique_ptr<session::Tool> attach(const session::Settings& settings, gpu::Device& device) {
  exec::Environment& environment = device.environment();
  environment.divergent_barriers = settings.arguments.has("--allow-divergent-barriers");
  environment.host_may_act = program_has_other_threads;
  return is_wanted(settings) ? std::make_unique<Tool>(settings.arguments, device) : nullptr;
}

// A read that loses a race finds nothing there yet, and a program that faults has no chance to free its memory.
std::vector<report::Finding> without_consequences(const std::vector<report::Finding>& all, bool faulted) {
  const auto is_consequence = [&](const report::Finding& finding) {
    if (finding.kind == name_of(Kind::leak)) return faulted;
    return finding.kind == name_of(Kind::unset_value) && std::ranges::any_of(all, [&](const report::Finding& race) {
             return race.kind == name_of(Kind::data_race) && race.at.same_line(finding.at);
           });
  };
  std::vector<report::Finding> causes;
  std::ranges::remove_copy_if(all, std::back_inserter(causes), is_consequence);
  return causes;
}

// A line that races with several others is still one place.
std::vector<report::Finding> one_per_line(const std::vector<report::Finding>& all) {
  std::vector<report::Finding> kept;
  for (const report::Finding& finding : all) {
    const auto same = std::ranges::find_if(
        kept, [&](const report::Finding& each) { return each.kind == finding.kind && each.at.same_line(finding.at); });
    if (same == kept.end()) {
      kept.push_back(finding);
    } else {
      same->count += finding.count;
    }
  }
  return kept;
}

void conclude(const session::Settings& settings, report::Report& report) {
  constexpr size_t most_shown = 20;
  if (!is_wanted(settings)) return;
  std::vector<report::Finding> findings =
      one_per_line(without_consequences(report.findings(), !report.has_useful_figures()));
  std::string text = fmt::format("the checker has {}", report::counted(findings.size(), "finding"));
  for (size_t i = 0; i < findings.size(); ++i) {
    findings[i].message = to_text(findings[i]);
    if (i < most_shown) text += "\n\n" + findings[i].message;
  }
  if (findings.size() > most_shown) text += fmt::format("\n\n--json has the other {}.", findings.size() - most_shown);
  report.set_findings(findings);
  if (!findings.empty()) report.fail_check(text);
}

const session::Feature feature{
    10,
    {.options = {"Finding bugs",
                 {{"--check", "", "Find data races, uses of unset values, and wrong masks"},
                  {"--check-leaks", "", "Find memory that the program never frees"},
                  {"--allow-divergent-barriers", "", "Run on when threads disagree about a __syncthreads()"}}},
     .attach = attach,
     .conclude = conclude}};

}  // namespace
}  // namespace warpsim::checks
