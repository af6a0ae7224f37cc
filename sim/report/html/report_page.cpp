// --html: the report as a page. The scripts under web/ draw it from the data that is put together here.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "sim/exec/fault.h"
#include "sim/report/document.h"
#include "sim/report/html/frame.h"
#include "sim/report/html/terms.h"
#include "sim/report/kernel_name.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"
#include "sim/session/tool.h"

namespace warpsim::html {
namespace {

using report::Json;
using report::Launch;

// A launch takes about 3 KB, so these keep a long program's page small.
constexpr size_t most_kernels = 100;
constexpr size_t most_launches = 250;
// The names in template libraries run to thousands of letters.
constexpr size_t longest_name = 70;
constexpr size_t longest_signature = 400;

// The views' order is that of their tabs.
std::vector<std::string_view> files() {
  return {"report.css",        "dom.js",
          "numbers.js",        "data.js",
          "widgets.js",        "charts.js",
          "listing.js",        "timeline/recording.js",
          "timeline/plot.js",  "timeline/access.js",
          "timeline/step.js",  "views/problems.js",
          "views/launches.js", "views/summary.js",
          "views/source.js",   "views/timeline.js",
          "views/blocks.js",   "views/occupancy.js",
          "views/memory.js",   "views/roofline.js",
          "views/details.js",  "main.js"};
}

struct Kernel {
  size_t heaviest = 0;  // Its heaviest launch.
  uint64_t launches = 0;
  uint64_t cycles = 0;
  uint64_t warp_instructions = 0;
};

constexpr auto weight = [](const auto& work) { return std::pair(work.cycles, work.warp_instructions); };

std::vector<Kernel> heaviest_kernels(const std::vector<Launch>& launches) {
  std::vector<Kernel> kernels;
  std::map<std::string_view, size_t> places;
  for (size_t index = 0; index < launches.size(); ++index) {
    const Launch& launch = launches[index];
    const auto [place, is_new] = places.try_emplace(launch.kernel, kernels.size());
    if (is_new) kernels.push_back({.heaviest = index});
    Kernel& kernel = kernels[place->second];
    ++kernel.launches;
    kernel.cycles += launch.cycles;
    kernel.warp_instructions += launch.warp_instructions;
    if (weight(launch) > weight(launches[kernel.heaviest])) kernel.heaviest = index;
  }
  std::ranges::stable_sort(kernels, std::greater{}, weight);
  kernels.resize(std::min(kernels.size(), most_kernels));
  return kernels;
}

// Each kernel's heaviest, those that were recorded, and then the earliest.
std::set<size_t> launches_to_keep(const std::vector<Launch>& launches, const std::vector<Kernel>& kernels) {
  std::set<size_t> kept;
  for (const Kernel& kernel : kernels) kept.insert(kernel.heaviest);
  for (size_t index = 0; index < launches.size(); ++index) {
    if (!launches[index].profile.empty()) kept.insert(index);
  }
  for (size_t index = 0; index < launches.size() && kept.size() < most_launches; ++index) kept.insert(index);
  return kept;
}

Json to_json(const Kernel& kernel) {
  return {{"heaviest", kernel.heaviest},
          {"launches", kernel.launches},
          {"cycles", kernel.cycles},
          {"warp_instructions", kernel.warp_instructions}};
}

std::string to_text(const Launch& launch, size_t index) {
  return fmt::format(R"({{"index":{},"name":{},"signature":{},"recorded":{},{})", index,
                     report::dump(report::fitted_name(launch.kernel, longest_name)),
                     report::dump(report::fitted(exec::demangled(launch.kernel), longest_signature)),
                     !launch.profile.empty(), launch.text.substr(1));
}

std::string data_of(const report::Document& document, const std::vector<Kernel>& kernels) {
  Json data{{"report", document.head}, {"terms", meanings()}, {"vocabulary", vocabulary()}, {"kernels", Json::array()}};
  for (const Kernel& kernel : kernels) data["kernels"].push_back(to_json(kernel));
  std::string launches;
  for (const size_t index : launches_to_keep(document.launches, kernels))
    launches += (launches.empty() ? "\n" : ",\n") + to_text(document.launches[index], index);
  return fmt::format(R"({{"launches":[{}],{})", launches + "\n", report::dump(data).substr(1));
}

// JSON has a "<" only in strings. With none left, no text of the user's can end the script element.
std::string data_element(const std::string& id, std::string_view json) {
  std::string result = fmt::format(R"(<script id="{}" type="application/json">)", id);
  for (const char c : json) {
    if (c == '<') {
      result += "\\u003c";
    } else {
      result += c;
    }
  }
  return result + "</script>\n";
}

void write_page(const session::Settings& settings, report::Report& report) {
  const std::optional<std::string> path = settings.arguments.text("--html");
  if (!path) return;
  const report::Document& document = report.document();
  const std::vector<Kernel> kernels = heaviest_kernels(document.launches);
  const std::string subject =
      kernels.empty() ? "Report" : report::fitted_name(document.launches[kernels[0].heaviest].kernel, longest_name);
  std::string body = std::string(web_file("report.html")) + data_element("data", data_of(document, kernels));
  for (size_t index = 0; index < document.launches.size(); ++index) {
    const std::string& profile = document.launches[index].profile;
    if (!profile.empty()) body += data_element(fmt::format("profile-{}", index), profile);
  }
  report::write_output(*path, [&](std::ostream& out) { out << page({subject + " · warpsim", body, files()}); });
}

const session::Feature feature{50,
                               {.options = {"The report",
                                            {{.name = "--html",
                                              .value = "FILE",
                                              .meaning = "Write it as a page too, with source, timeline and charts",
                                              .output = &report::html_output}}},
                                .conclude = write_page}};

}  // namespace
}  // namespace warpsim::html
