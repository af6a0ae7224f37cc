// `warpsim diff`: two JSON reports side by side.
#include <fmt/core.h>

#include <ostream>
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/config/input.h"
#include "sim/report/diff/diff.h"
#include "sim/report/output_file.h"

namespace warpsim::cli {
namespace {

// Of the values of an operand or option, the first is for the report before and the last for the one after.
std::array<diff::Choice, 2> read_choices(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.operands;
  const std::vector<std::string> kernels = arguments.all("--kernel");
  const std::vector<std::string> launches = arguments.all("--launch");
  if (!kernels.empty() && !launches.empty()) throw std::invalid_argument("give --kernel or --launch, not both");
  const size_t picks = kernels.size() + launches.size();
  if (picks > 2) throw std::invalid_argument("give --kernel or --launch once, or once for each side");
  if (files.size() != 2 && (files.size() != 1 || picks != 2))
    throw std::invalid_argument("give two reports that --json wrote, or one with two of --kernel or of --launch");

  const auto choice = [&](const auto& pick) {
    diff::Choice chosen{.path = pick(files)};
    if (!kernels.empty()) chosen.kernel = pick(kernels);
    if (!launches.empty())
      chosen.launch =
          config::at_place("--launch", [&] { return config::parse_integer(pick(launches), 0, UINT32_MAX); });
    return chosen;
  };
  return {choice([](const auto& values) { return values.front(); }),
          choice([](const auto& values) { return values.back(); })};
}

int compare(const Arguments& arguments) {
  const auto [before, after] = read_choices(arguments);
  const std::optional<std::string> page = arguments.text("--html");
  if (page) report::check_output_path(*page, report::html_output, arguments.operands);

  const diff::Comparison comparison = diff::compare(before, after);
  if (page) report::write_output(*page, [&](std::ostream& out) { out << diff::to_html(comparison); });
  if (page != report::standard_output) fmt::print("{}", diff::to_text(comparison, arguments.has("--all")));
  return 0;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .summary = "Compare two JSON reports: what got faster, and why",
          .usage = {"BEFORE.json AFTER.json [options]", "REPORT.json --kernel BEFORE --kernel AFTER [options]"},
          .examples = {"before.json after.json", "before.json after.json --html diff.html",
                       "report.json --kernel slow --kernel fast"},
          .options = {{"What to compare",
                       {{"--kernel", "NAME", "Only this kernel's launches; if given twice, one for each side", true},
                        {"--launch", "N", "Only this launch, counted from 0; likewise", true}}},
                      {"The comparison",
                       {{"--all", "", "Print every kernel and figure, not only those that changed most"},
                        {"--html", "FILE", "Write it as a page too; - is standard output"}}}},
          .run = compare};
}

}  // namespace warpsim::cli
