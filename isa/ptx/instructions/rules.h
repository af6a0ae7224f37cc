// The table of PTX's instructions: how each is translated, or why it is refused. Each file here adds a family.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

namespace warpsim::isa::ptx {

class Translator;

struct Rule {
  std::string_view name;  // With any leading suffixes that make it a different instruction, as in `cp.async`.
  void (*translate)(Translator&) = nullptr;
  std::string_view refusal;  // Where there is no translation.
};

// A file declares one of these at namespace scope.
struct Rules {
  Rules(std::string_view family, std::initializer_list<Rule> rules);
};

// The rule with the longest name that fits. The suffixes that are part of that name are removed.
const Rule* find_rule(std::string_view name, std::vector<std::string_view>& suffixes);

namespace refusal {
inline constexpr std::string_view clusters =
    "thread block clusters are not simulated; launch without them, or build the sm_80 path with -arch=sm_80";
inline constexpr std::string_view dynamic_parallelism =
    "dynamic parallelism is not simulated; launch the child kernel from the host";
}  // namespace refusal

}  // namespace warpsim::isa::ptx
