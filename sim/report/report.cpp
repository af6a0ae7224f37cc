#include "sim/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "sim/exec/fault.h"
#include "sim/report/document.h"
#include "sim/report/finding.h"
#include "sim/report/output_file.h"

namespace warpsim::report {
namespace {

constexpr int format = 1;
constexpr int deepest_nesting = 100;

Json to_json(const isa::Dim3& index) { return {index.x, index.y, index.z}; }

Json to_json(const exec::Fault& fault) {
  Json fields;
  fields["message"] = fault.what();
  fields["kind"] = name_of(fault.kind);
  if (!fault.kernel.empty()) fields["kernel"] = fault.kernel;
  if (!fault.file.empty()) fields["file"] = fault.file;
  if (fault.line != 0) fields["line"] = fault.line;
  if (fault.block) fields["block"] = to_json(*fault.block);
  if (fault.thread) fields["thread"] = to_json(*fault.thread);
  return fields;
}

void set_failure(Json& head, const std::string& status, Json error) {
  if (head.at("status") != "ok") return;
  head["status"] = status;
  head["error"] = std::move(error);
}

void append(Document& document, Launch launch) {
  const auto add = [&](const char* name, uint64_t amount) {
    Json& sum = document.head["total"][name];
    sum = (sum.is_null() ? 0 : sum.get<uint64_t>()) + amount;
  };
  add("launches", 1);
  add("warp_instructions", launch.warp_instructions);
  if (launch.cycles != 0) add("cycles", launch.cycles);
  document.launches.push_back(std::move(launch));
}

int next_process(const Document& document) {
  return document.launches.empty() ? 0 : document.launches.back().fields().value("process", -1) + 1;
}

// A field or a launch to each line, for grep and diff.
void serialize(const Document& document, std::ostream& out, std::string_view line_break) {
  out << '{' << line_break;
  for (const auto& field : document.head.items())
    out << dump(field.key()) << ": " << dump(field.value()) << ',' << line_break;
  out << "\"launches\": [";
  const char* comma = "";
  for (const Launch& launch : document.launches) out << std::exchange(comma, ",") << line_break << launch.text;
  out << line_break << "]}" << line_break;
}

}  // namespace

std::string_view version() { return WARPSIM_VERSION; }

Report::Report() : document_(std::make_unique<Document>()) {
  Json& head = document_->head;
  head["format"] = format;
  head["status"] = "ok";
  head["total"] = {{"launches", 0}, {"warp_instructions", 0}};
  head["notes"] = Json::array();
}

Report::Report(Report&& other) noexcept = default;
Report& Report::operator=(Report&& other) noexcept = default;
Report::~Report() = default;

Report::Report(const config::Config& config) : Report() {
  Json& head = document_->head;
  head["version"] = version();
  head["gpu"] = config.name();
  head["changes"] = config.changes();
  set_mode(false, false);
  for (const config::Parameter* parameter : config::parameters_by_section()) {
    head["config"][parameter->key] =
        std::visit([](const auto& value) { return Json(value); }, config.value(*parameter));
  }
}

Report Report::from_line(std::string_view json) {
  Report report;
  Document& document = *report.document_;
  bool in_launches = false;
  const auto keep_in_head = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepest_nesting) throw std::invalid_argument("not a warpsim report: it is nested too deeply");
    if (depth == 1 && event == Json::parse_event_t::key) in_launches = parsed == "launches";
    if (!in_launches || depth != 2 || event != Json::parse_event_t::object_end) return true;
    document.launches.emplace_back(parsed);
    return false;
  };

  try {
    document.head = Json::parse(json, keep_in_head);
    if (document.head.at("format") != format)
      throw std::invalid_argument(fmt::format("not a report of format {}", format));
  } catch (const Json::parse_error& error) {
    throw std::invalid_argument(error.byte > json.size()
                                    ? "not a whole report: it is cut short"
                                    : fmt::format("not a warpsim report: byte {} is not JSON", error.byte));
  } catch (const Json::exception& error) {
    throw std::invalid_argument(fmt::format("not a warpsim report: {}", error.what()));
  }
  document.head.erase("launches");
  return report;
}

void Report::set_mode(bool functional, bool cold_caches) {
  document_->head["mode"] = {{"functional", functional}, {"cold_caches", cold_caches}};
}

void Report::set_program_failed() { document_->program_failed = true; }

void Report::add(const std::vector<stats::LaunchRecord>& launches) {
  for (const stats::LaunchRecord& record : launches) append(*document_, Launch(to_json(record)));
}

void Report::merge(const Report& other, const std::string& program) {
  const std::string process_fields =
      program.empty() ? "" : fmt::format(R"("program":{},"process":{},)", dump(program), next_process(*document_));
  for (Launch launch : other.document_->launches) {
    launch.text = "{" + process_fields + launch.text.substr(1);
    append(*document_, std::move(launch));
  }
  const Json& head = other.document_->head;
  if (const auto profiles = head.find("profiles"); profiles != head.end()) {
    for (const Json& entry : *profiles) {
      // It may have ended behind a launch that never did, and so never have been reported.
      if (entry.at(0) < document_->launches.size()) document_->launches[entry.at(0)].profile = entry.at(1);
    }
  }
  for (const Json& text : head.at("notes")) note(text);
  add_findings(other.findings());
  if (head.contains("error")) set_failure(document_->head, head.at("status"), head.at("error"));
}

void Report::add_profile(size_t launch, std::string json) {
  document_->head["profiles"].push_back({launch, std::move(json)});
}

void Report::limit_profiles(size_t bytes) {
  std::vector<Launch*> profiled;
  for (Launch& launch : document_->launches) {
    if (!launch.profile.empty()) profiled.push_back(&launch);
  }
  std::ranges::stable_sort(profiled, std::greater{}, &Launch::weight);
  size_t kept = 0;
  for (Launch* launch : profiled) {
    if (kept != 0 && kept + launch->profile.size() > bytes) launch->profile.clear();
    kept += launch->profile.size();
  }
}

void Report::note(const std::string& text) {
  Json& notes = document_->head["notes"];
  if (std::find(notes.begin(), notes.end(), text) == notes.end()) notes.push_back(text);
}

void Report::fail(const std::exception& error) {
  if (const auto* fault = dynamic_cast<const exec::Fault*>(&error)) {
    set_failure(document_->head, "fault", to_json(*fault));
    return;
  }
  const bool bad_input = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
  set_failure(document_->head, bad_input ? "bad_input" : "internal_error", {{"message", error.what()}});
}

void Report::fail_check(const std::string& message) {
  Json& head = document_->head;
  if (head.contains("error")) head["error"]["message"] = failure() + "\n" + message;
  set_failure(head, "check_failed", {{"message", message}});
}

bool Report::empty() const {
  const Json& head = document_->head;
  return document_->launches.empty() && head.at("notes").empty() && !head.contains("error") &&
         !head.contains("profiles") && !head.contains("findings");
}

bool Report::has_useful_figures() const {
  const Json& head = document_->head;
  return !head.contains("error") || head.at("status") == "check_failed" ||
         head.at("error").value("kind", "") == name_of(exec::Fault::Kind::limit);
}

std::string Report::failure() const {
  const Json& head = document_->head;
  return head.contains("error") ? head.at("error").at("message").get<std::string>() : "";
}

int Report::exit_status() const {
  const Json& status = document_->head.at("status");
  if (status == "ok") return 0;
  return status == "bad_input" ? 2 : 1;
}

void Report::write(const std::string& path) const {
  write_output(path, [&](std::ostream& out) { serialize(*document_, out, "\n"); });
}

std::string Report::to_line() const {
  std::ostringstream out;
  serialize(*document_, out, "");
  return out.str();
}

}  // namespace warpsim::report
