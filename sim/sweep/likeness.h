// A private likeness of a workload's folder, in which a program finds all that it would find there, and writes its own
// files without meeting those of other points.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/sweep/inputs.h"

namespace warpsim::sweep {

class Likeness {
 public:
  // Makes it at `place`. It has folders of its own on the way to all that is local in `data`, above `folder` too. In
  // them are copies of the inputs and of small files, and links to all else.
  Likeness(const std::string& folder, const DataFiles& data, const std::string& place);
  // Leaves only what the program wrote.
  ~Likeness();
  Likeness(const Likeness&) = delete;
  Likeness& operator=(const Likeness&) = delete;

  // What stands for `folder`.
  [[nodiscard]] const std::string& working_folder() const { return working_folder_; }
  // What a path stands for, if it starts in the likeness. Otherwise the same path.
  [[nodiscard]] std::string original_of(const std::string& path) const;
  // Whether a path climbs out of the likeness to nothing, where from `folder` it would have led to something.
  [[nodiscard]] bool lacks(const std::string& path) const;

 private:
  void imitate(const std::string& original, const std::string& copy, const DataFiles& data, const Paths& own);
  bool is_copied(const std::string& path, bool is_input);

  std::string top_;    // The highest folder that it imitates,
  std::string place_;  // and where.
  std::string working_folder_;
  uint64_t spare_bytes_ = 16U << 20U;  // For copies of what is not known to be an input.
  std::vector<std::string> made_;      // Each folder comes after what it holds.
  Stamps copy_stamps_;
};

}  // namespace warpsim::sweep
