// A choice of launches, as an option gives it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/report/report.h"
#include "sim/session/arguments.h"

namespace warpsim::session {

// Each value is a kernel's name, or launch numbers counted from 0 in each process, as in "3", "0,2", "10-19" or "10-".
class Selection {
 public:
  Selection(const Arguments& arguments, const std::string& option);

  [[nodiscard]] bool empty() const { return names_.empty() && ranges_.empty(); }
  [[nodiscard]] bool contains(uint64_t index, const std::string& kernel) const;

  // Once the report is whole: says which names and numbers chose no launch, unless the run had failed. If all of them
  // did and the run `needs_one`, that is bad input. Otherwise it is a note.
  void tell_of_misses(report::Report& report, bool needs_one) const;

 private:
  struct Range {
    std::string text;
    uint64_t first = 0;
    uint64_t last = 0;
  };

  static Range parse_range(const std::string& text);

  std::string option_;
  std::vector<std::string> names_;
  std::vector<Range> ranges_;
};

}  // namespace warpsim::session
