#include "sim/report/advice_text.h"

#include <fmt/core.h>

#include "sim/report/launch_text.h"
#include "sim/report/wording.h"

namespace warpsim::report {
namespace {

constexpr size_t indent = 3;

std::string paragraph(const std::string& text) { return wrapped(text, indent, screen_width); }

std::string finding_text(size_t number, const Json& finding, Style style) {
  std::string text = fmt::format("{}. {}\n", number, style.warning(headline(finding))) +
                     paragraph(finding.at("evidence")) + paragraph("Cure: " + finding.at("cure").get<std::string>());
  if (!finding.contains("explained")) return text;
  std::string worth = paragraph(finding.at("explained").at("text"));
  worth.pop_back();
  return text + style.good(worth) + "\n";
}

}  // namespace

std::string headline(const Json& finding) {
  std::string title = finding.at("title");
  if (finding.contains("line")) return title + " at " + place(finding.at("file"), finding.at("line"));
  return finding.contains("pc") ? fmt::format("{} at instruction {}", title, finding.at("pc").get<uint32_t>()) : title;
}

std::string advice_text(const Json& launch, Style style) {
  if (!launch.contains("limit")) return "";
  const Json& limit = launch.at("limit");
  std::string text = "\n" + style.strong(limit.at("title").get<std::string>()) + "\n" + paragraph(limit.at("text"));
  const Json& advice = launch.at("advice");
  if (advice.empty()) return text + style.good("No advice") + ": none of the usual faults costs it much.\n";
  text += "\n" + style.strong("Advice") + "\n";
  for (size_t i = 0; i < advice.size(); ++i) text += finding_text(i + 1, advice[i], style);
  return text;
}

}  // namespace warpsim::report
