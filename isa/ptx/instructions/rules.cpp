// Keeps the table of instructions, and lists those that are refused.
#include "isa/ptx/instructions/rules.h"

#include <algorithm>
#include <string>
#include <tuple>
#include <unordered_map>

#include "isa/ptx/ptx.h"

namespace warpsim::isa::ptx {
namespace {

struct Entry {
  std::string_view family;
  Rule rule;
};

// By the name's first part, the longest names first.
std::unordered_map<std::string_view, std::vector<Entry>>& table() {
  static std::unordered_map<std::string_view, std::vector<Entry>> entries;
  return entries;
}

// How many of the suffixes spell the rest of a rule's name, such as ".async.bulk"; or -1.
int suffixes_spelling(std::string_view rest, const std::vector<std::string_view>& suffixes) {
  int count = 0;
  for (; !rest.empty(); ++count) {
    const std::string_view part = rest.substr(1, rest.find('.', 1) - 1);
    if (count == std::ssize(suffixes) || suffixes[count] != part) return -1;
    rest.remove_prefix(part.size() + 1);
  }
  return count;
}

constexpr std::string_view tma =
    "the tensor memory accelerator (TMA) is not simulated; use cp.async, or build the sm_80 path with -arch=sm_80";
constexpr std::string_view warpgroups = "warpgroup instructions (wgmma) are not simulated; use mma.sync or wmma";
constexpr std::string_view several_gpus = "memory that spans several GPUs is not simulated; use one GPU";
constexpr std::string_view references = "CUDA 12 removed texture and surface references; use objects";
constexpr std::string_view too_new = "it is newer than the GPUs that warpsim models; compile with -arch=sm_90";

const Rules refused("Refused", {
                                   {"st.async", nullptr, refusal::clusters},
                                   {"red.async", nullptr, refusal::clusters},
                                   {"cp.async.bulk.tensor", nullptr, tma},
                                   {"cp.async.bulk.prefetch.tensor", nullptr, tma},
                                   {"cp.reduce.async.bulk", nullptr, tma},
                                   {"prefetch.tensormap", nullptr, tma},
                                   {"tensormap", nullptr, tma},
                                   {"wgmma", nullptr, warpgroups},
                                   {"setmaxnreg", nullptr, warpgroups},
                                   {"multimem", nullptr, several_gpus},
                                   {"istypep", nullptr, references},
                                   {"tcgen05", nullptr, too_new},
                                   {"clusterlaunchcontrol", nullptr, too_new},
                                   {"st.bulk", nullptr, too_new},
                               });

}  // namespace

Rules::Rules(std::string_view family, std::initializer_list<Rule> rules) {
  for (const Rule& rule : rules) {
    std::vector<Entry>& entries = table()[rule.name.substr(0, rule.name.find('.'))];
    const auto shorter = [&](const Entry& entry) { return entry.rule.name.size() < rule.name.size(); };
    entries.insert(std::ranges::find_if(entries, shorter), {family, rule});
  }
}

const Rule* find_rule(std::string_view name, std::vector<std::string_view>& suffixes) {
  const auto entries = table().find(name);
  if (entries == table().end()) return nullptr;
  for (const Entry& entry : entries->second) {
    const int count = suffixes_spelling(entry.rule.name.substr(name.size()), suffixes);
    if (count < 0) continue;
    suffixes.erase(suffixes.begin(), suffixes.begin() + count);
    return &entry.rule;
  }
  return nullptr;
}

std::vector<Support> support() {
  std::vector<Support> rows;
  for (const auto& [name, entries] : table()) {
    for (const auto& [family, rule] : entries) {
      rows.push_back({std::string(family), std::string(rule.name), std::string(rule.refusal)});
    }
  }
  std::ranges::sort(rows, {}, [](const Support& row) { return std::tie(row.family, row.instruction); });
  return rows;
}

}  // namespace warpsim::isa::ptx
