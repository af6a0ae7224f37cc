// A private likeness of a workload's folder, in which a program finds all that it would find there, and writes its own
// files without meeting those of other points.
#pragma once

#include <cstdint>
#include <map>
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
  // The stamps of the files that the program has read, which access times tell. A link to a folder stands for the files
  // directly in it. One behind a link that has changed meanwhile is taken for an output, and left out.
  [[nodiscard]] std::map<std::string, std::string> files_read() const;

 private:
  void imitate(const std::string& original, const std::string& copy, const DataFiles& data, const Paths& own);
  bool is_copied(const std::string& path, bool is_input);

  std::string working_folder_;
  uint64_t spare_bytes_ = 16U << 20U;  // For copies of what is not known to be an input.
  std::vector<std::string> made_;      // Each folder comes after what it holds.
  std::map<std::string, std::string> copy_stamps_;
  std::map<std::string, std::string> originals_;  // Of each copy and link.
};

}  // namespace warpsim::sweep
