// The report of a run: a JSON document, from which every other view is rendered. docs/reports.md has its fields.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/config.h"
#include "sim/stats/launch_record.h"

namespace warpsim::report {

// "0.1.0"
std::string_view version();

struct Document;
struct Finding;

class Report {
 public:
  // A part, with no configuration, to be merged into a whole report.
  Report();
  explicit Report(const config::Config& config);
  // Reads what `write` or `to_line` gave. Throws std::invalid_argument.
  static Report from_line(std::string_view json);

  Report(Report&& other) noexcept;
  Report& operator=(Report&& other) noexcept;
  ~Report();

  // How the device was run, which the figures depend on.
  void set_mode(bool functional, bool cold_caches);
  void set_program_failed();
  void add(const std::vector<stats::LaunchRecord>& launches);
  // Appends the launches, notes and failure of another process. Its launches get `program` as a field, if not empty.
  void merge(const Report& other, const std::string& program = {});
  // In a part: the page's detail, as JSON, of a launch that is in the report which this will be merged into.
  void add_profile(size_t launch, std::string json);
  // Drops the lightest launches' profiles, until the rest come to no more than `bytes` or only one is left.
  void limit_profiles(size_t bytes);
  // Something that the figures depend on, such as a host that polled memory. A repeated note is kept once.
  void note(const std::string& text);

  // The checker's. One at a place that already has one adds to its count.
  void add_findings(const std::vector<Finding>& more);
  void set_findings(const std::vector<Finding>& findings);
  [[nodiscard]] std::vector<Finding> findings() const;

  // Only the first failure is kept. An exec::Fault gives the status "fault", a std::invalid_argument "bad_input",
  // and anything else "internal_error".
  void fail(const std::exception& error);
  // The status "check_failed": a result or a figure is not as required. The message follows that of any earlier
  // failure.
  void fail_check(const std::string& message);

  // Whether merging it would change nothing.
  [[nodiscard]] bool empty() const;
  // False after bad input or a fault in a kernel, when the failure is all that a person needs to read.
  [[nodiscard]] bool has_useful_figures() const;
  // Empty unless the run failed.
  [[nodiscard]] std::string failure() const;
  // 0, or 2 for bad input, or 1 for any other failure.
  [[nodiscard]] int exit_status() const;

  // Whole or not at all. Throws std::invalid_argument.
  void write(const std::string& path) const;
  // The same JSON with no line break.
  [[nodiscard]] std::string to_line() const;
  // For the views in this folder.
  [[nodiscard]] const Document& document() const { return *document_; }

 private:
  std::unique_ptr<Document> document_;
};

}  // namespace warpsim::report
