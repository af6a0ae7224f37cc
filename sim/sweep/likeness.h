// A private likeness of a workload's folder, in which a program finds all that it would find there, and writes its own
// files without meeting those of other points.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/sweep/inputs.h"

namespace warpsim::sweep {

class Likeness {
 public:
  // Makes it at `place`. It has copies of the local files of `data`, and folders of its own where they lie, above
  // `folder` too. All else is a link to the original.
  Likeness(const std::string& folder, const DataFiles& data, const std::string& place);
  // Leaves only what the program wrote.
  ~Likeness();
  Likeness(const Likeness&) = delete;
  Likeness& operator=(const Likeness&) = delete;

  // What stands for `folder`.
  [[nodiscard]] const std::string& working_folder() const { return working_folder_; }

 private:
  void imitate(const std::string& original, const std::string& copy, const DataFiles& data, const Paths& own);

  std::string working_folder_;
  std::vector<std::string> made_;  // Each folder comes after what it holds.
  std::map<std::string, std::string> copy_stamps_;
};

}  // namespace warpsim::sweep
