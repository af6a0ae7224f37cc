// The files that a point depends on: finding them, and telling when they change.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "sim/sweep/study.h"

namespace warpsim::sweep {

// Absolute, and lexically normal.
using Paths = std::set<std::string>;
// By path.
using Stamps = std::map<std::string, std::string>;

// 20 hexadecimal digits.
std::string digest(std::string_view bytes);

// Its size and the time that it was last written. Empty if there is no such file.
std::string stamp_of(const std::string& path);

// Reads each file once.
class Fingerprints {
 public:
  // Of the files' names and contents. Throws std::invalid_argument if one cannot be read.
  std::string digest_of(const Paths& files);
  // As they were when they were read.
  [[nodiscard]] Stamps stamps_of(const Paths& files) const;

 private:
  struct Fingerprint {
    std::string stamp;
    std::string digest;
  };

  std::map<std::string, Fingerprint> known_;
};

std::string path_from(const std::string& folder, const std::string& path);

// This program, and the runtimes that it gives to others.
Paths own_build();

// A source file, and every file that it may include or link, under any condition or macro: those that a string in it,
// or in `flags`, names from its own folder or from one of `folders`. The compiler runs in `start`. Its own headers are
// not among them, nor are `outputs`.
Paths source_files(const std::string& source, Words folders, const Words& flags, const std::string& start,
                   const Paths& outputs);

// The program that `name` starts from `folder`. Throws std::invalid_argument if there is none.
std::string find_program(const std::string& name, const std::string& folder);
Paths with_libraries(const std::string& program);

// What a program may read, as far as can be told without running it.
struct DataFiles {
  Paths files;
  Paths local;  // The files and folders that it reaches by relative paths, which must be there wherever it runs.
};
// Those that the workload lists or its `arguments` name, and those in or just below its folder that `code`, the
// program's own files, mention. One among `outputs` counts only if it is named outright. Throws std::invalid_argument
// if a listed one is missing.
DataFiles data_files(const Workload& workload, const Words& arguments, const Paths& code, const Paths& outputs);

// Each NAME=VALUE of this process's environment whose name is in `arguments` or in the files of `code`.
std::set<std::string> variables_named_in(const Words& arguments, const Paths& code);

// Whether `path` is `folder`, or inside it.
bool is_within(std::string_view path, std::string_view folder);
bool is_among(std::string_view path, const Paths& places);

}  // namespace warpsim::sweep
