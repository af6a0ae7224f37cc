// The checker's findings in the report's JSON.
#include "sim/report/finding.h"

#include <algorithm>

#include "sim/report/document.h"
#include "sim/report/report.h"

namespace warpsim::report {
namespace {

using Side = Finding::Side;

void write(const Side& side, Json& fields) {
  const auto position = [](isa::Dim3 index) { return Json{index.x, index.y, index.z}; };
  fields["what"] = side.what;
  if (!side.kernel.empty()) fields["kernel"] = side.kernel;
  if (side.line != 0) {
    fields["file"] = side.file;
    fields["line"] = side.line;
  } else if (!side.kernel.empty()) {
    fields["code_address"] = side.code_address;
  }
  if (side.block) fields["block"] = position(*side.block);
  if (side.thread) fields["thread"] = position(*side.thread);
}

Side side_from(const Json& fields) {
  const auto position = [&](const char* name) -> std::optional<isa::Dim3> {
    if (!fields.contains(name)) return std::nullopt;
    return isa::Dim3{fields.at(name).at(0), fields.at(name).at(1), fields.at(name).at(2)};
  };
  return {fields.at("what"),        fields.value("kernel", ""),       fields.value("file", ""),
          fields.value("line", 0U), fields.value("code_address", 0U), position("block"),
          position("thread")};
}

Json to_json(const Finding& finding) {
  Json fields{{"kind", finding.kind}};
  write(finding.at, fields);
  if (finding.other) write(*finding.other, fields["other"]);
  fields["count"] = finding.count;
  fields["fix"] = finding.fix;
  fields["message"] = finding.message;
  return fields;
}

Finding finding_from(const Json& fields) {
  return {fields.at("kind"),
          side_from(fields),
          fields.contains("other") ? std::optional(side_from(fields.at("other"))) : std::nullopt,
          fields.at("fix"),
          fields.at("count"),
          fields.at("message")};
}

}  // namespace

bool Side::same_line(const Side& side) const {
  if (line != 0) return line == side.line && file == side.file;
  return side.line == 0 && kernel == side.kernel && code_address == side.code_address;
}

// Only a race has two places of equal standing.
bool Finding::same_place(const Finding& finding) const {
  if (kind != finding.kind) return false;
  if (!other || !finding.other || !other->thread) return at.same_line(finding.at);
  return (at.same_line(finding.at) && other->same_line(*finding.other)) ||
         (at.same_line(*finding.other) && other->same_line(finding.at));
}

std::vector<Finding> Report::findings() const {
  std::vector<Finding> all;
  for (const Json& fields : document_->head.value("findings", Json::array())) all.push_back(finding_from(fields));
  return all;
}

void Report::set_findings(const std::vector<Finding>& findings) {
  Json& all = document_->head["findings"] = Json::array();
  for (const Finding& finding : findings) all.push_back(to_json(finding));
}

void Report::add_findings(const std::vector<Finding>& more) {
  if (more.empty()) return;
  std::vector<Finding> all = findings();
  for (const Finding& finding : more) {
    const auto same = std::ranges::find_if(all, [&](const Finding& each) { return each.same_place(finding); });
    if (same == all.end()) {
      all.push_back(finding);
    } else {
      same->count += finding.count;
    }
  }
  set_findings(all);
}

}  // namespace warpsim::report
