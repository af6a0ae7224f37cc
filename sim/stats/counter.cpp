#include "sim/stats/counter.h"

namespace warpsim::stats {
namespace {

template <class T>
std::vector<const T*>& registry() {
  static std::vector<const T*> declared;
  return declared;
}

}  // namespace

Counter::Counter(std::string_view counter_name, std::string_view counter_meaning)
    : id(registry<Counter>().size()), name(counter_name), meaning(counter_meaning) {
  registry<Counter>().push_back(this);
}

const std::vector<const Counter*>& Counter::all() { return registry<Counter>(); }

Counts& Counts::operator+=(const Counts& other) {
  for (size_t i = 0; i < values_.size(); ++i) values_[i] += other.values_[i];
  return *this;
}

Metric::Metric(std::string_view metric_name, std::string_view metric_meaning, double (*formula)(const Counts&))
    : name(metric_name), meaning(metric_meaning), of(formula) {
  registry<Metric>().push_back(this);
}

const std::vector<const Metric*>& Metric::all() { return registry<Metric>(); }

}  // namespace warpsim::stats
