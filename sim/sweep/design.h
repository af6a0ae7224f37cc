// A study spelt out: every variant of the hardware and the settings, to be crossed with every workload.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/sweep/study.h"

namespace warpsim::sweep {

// One configuration, at one value of each axis.
struct Variant {
  // Null if it is not set.
  [[nodiscard]] const Setting* find(std::string_view key) const;
  // With the value of each setting in place of its placeholder.
  [[nodiscard]] std::string filled(std::string word) const;

  std::vector<size_t> coordinates;  // Its value on each of the design's dimensions.
  std::vector<Setting> settings;    // One for each key.
};

struct Design {
  // Checks every key and value, and the number of points. Throws std::invalid_argument.
  explicit Design(Study given);

  [[nodiscard]] size_t points() const { return study.workloads.size() * variants.size(); }
  // Points are numbered by workload, and then by variant.
  [[nodiscard]] size_t point(size_t workload, size_t variant) const { return workload * variants.size() + variant; }
  [[nodiscard]] const Workload& workload_of(size_t point) const { return study.workloads[point / variants.size()]; }
  [[nodiscard]] const Variant& variant_of(size_t point) const { return variants[point % variants.size()]; }
  // The variant that is like `variant`, but at `value` on `dimension`.
  [[nodiscard]] size_t moved(size_t variant, size_t dimension, size_t value) const;
  // "throttled, l2.size=25MiB", leaving out the dimension `without`.
  [[nodiscard]] std::string label(const Variant& variant, size_t without = SIZE_MAX) const;
  // The workload's name, and the variant's label.
  [[nodiscard]] std::string label(size_t point) const;

  Study study;
  std::vector<Axis> dimensions;   // The configurations, if there are any, and then the study's axes.
  std::vector<Variant> variants;  // The last dimension runs fastest.
  size_t baseline = 0;
};

}  // namespace warpsim::sweep
