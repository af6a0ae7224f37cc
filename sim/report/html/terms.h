// What the words on a page mean.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::html {

// By name: every stall reason, counter, parameter and field of a launch, and the vocabulary.
// A unit's name starts with "unit.".
const std::map<std::string, std::string>& meanings();

// The words that explain themselves wherever prose has them. An underscore stands for a space.
std::vector<std::string_view> vocabulary();

}  // namespace warpsim::html
