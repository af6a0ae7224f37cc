// A value for every parameter. Bad input is a std::invalid_argument that names the place, the key and its range.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/config/parameter.h"
#include "sim/config/value.h"

namespace warpsim::config {

class Config {
 public:
  // A preset's name or a TOML file's path, then changes of the form "key=value".
  // A file may name a `base` preset or file. What neither says comes from h100.
  static Config load(const std::string& gpu, const std::vector<std::string>& changes = {});

  [[nodiscard]] uint64_t operator[](const Integer& parameter) const;
  [[nodiscard]] double operator[](const Real& parameter) const;
  [[nodiscard]] bool operator[](const Flag& parameter) const;
  [[nodiscard]] const std::string& operator[](const Choice& parameter) const;
  [[nodiscard]] const std::vector<uint64_t>& operator[](const List& parameter) const;
  [[nodiscard]] const Value& value(const Parameter& parameter) const { return values_[parameter.id]; }

  // The file's `name`, or else its stem.
  [[nodiscard]] const std::string& name() const;
  // As they were given to `load`.
  [[nodiscard]] const std::vector<std::string>& changes() const { return changes_; }
  // Every key with its meaning. `load` reads it back to the same values and name.
  [[nodiscard]] std::string to_toml() const;

 private:
  std::string name_;
  std::vector<std::string> changes_;
  std::vector<Value> values_;
};

// Every parameter, sorted by section, and as declared within one.
std::vector<const Parameter*> parameters_by_section();

}  // namespace warpsim::config
