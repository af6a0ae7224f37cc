// A counter, declared once at namespace scope. Sums over SMs, text and JSON all walk the registry.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace warpsim::stats {

class Counter {
 public:
  Counter(std::string_view counter_name, std::string_view counter_meaning);
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;

  // Every counter in the program, in the order of their `id`s.
  static const std::vector<const Counter*>& all();

  size_t id;
  std::string_view name;
  std::string_view meaning;
};

// A value for every counter.
class Counts {
 public:
  // The spare room keeps different host threads' counts out of one another's cache lines.
  Counts() : values_(Counter::all().size() + 8) {}

  uint64_t& operator[](const Counter& counter) { return values_[counter.id]; }
  uint64_t operator[](const Counter& counter) const { return values_[counter.id]; }
  Counts& operator+=(const Counts& other);
  bool operator==(const Counts&) const = default;

 private:
  std::vector<uint64_t> values_;
};

// A figure worked out from counters, such as a hit rate.
class Metric {
 public:
  Metric(std::string_view metric_name, std::string_view metric_meaning, double (*formula)(const Counts&));
  Metric(const Metric&) = delete;
  Metric& operator=(const Metric&) = delete;

  static const std::vector<const Metric*>& all();

  std::string_view name;
  std::string_view meaning;
  double (*of)(const Counts&);
};

}  // namespace warpsim::stats
