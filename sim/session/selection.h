// A choice of launches, as an option gives it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "sim/session/arguments.h"

namespace warpsim::session {

// Each value is a kernel's name, or launch numbers counted from 0, as in "3", "0,2", "10-19" or "10-".
class Selection {
 public:
  Selection(const Arguments& arguments, const std::string& option);

  [[nodiscard]] bool empty() const { return names_.empty() && ranges_.empty(); }
  [[nodiscard]] bool contains(uint64_t index, const std::string& kernel) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::pair<uint64_t, uint64_t>> ranges_;  // First and last.
};

}  // namespace warpsim::session
