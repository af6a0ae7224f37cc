// A test of a field of the report, such as "cycles<=9000" or "reduce:counters.l1_hit_pct>50".
#pragma once

#include <string>

#include "sim/report/report.h"

namespace warpsim::report {

class Requirement {
 public:
  // Throws std::invalid_argument for bad syntax or a field that no launch can have.
  Requirement(const std::string& text, const config::Config& config, bool timed);

  // Fails the report unless there is a launch that it applies to, and it holds for each one.
  void test(Report& report) const;

 private:
  std::string text_;
  std::string kernel_;  // Empty for every kernel.
  std::string field_;   // A JSON pointer.
  std::string comparison_;
  std::string value_;
  bool per_launch_ = true;  // Or else a field of the whole report.
};

// A field of the report or its first launch, named as in a requirement. Throws std::invalid_argument.
double number_of(const Report& report, const config::Config& config, const std::string& name);

}  // namespace warpsim::report
