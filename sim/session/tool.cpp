#include "sim/session/tool.h"

#include <map>

namespace warpsim::session {
namespace {

std::multimap<int, Feature::Parts>& by_rank() {
  static std::multimap<int, Feature::Parts> features;
  return features;
}

}  // namespace

Feature::Feature(int rank, Parts parts) { by_rank().emplace(rank, std::move(parts)); }

std::vector<const Feature::Parts*> Feature::all() {
  std::vector<const Parts*> features;
  for (const auto& [rank, parts] : by_rank()) features.push_back(&parts);
  return features;
}

}  // namespace warpsim::session
