// The hardware tracks loads with a few counters, not register by register, and a wait for a counter is a wait for every
// load that shares it. That can turn one trip to memory into several, so the loads here share counters as ptxas's do.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "isa/passes/passes.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

constexpr uint8_t first_counter = 2;  // Those below are left to nearer results.
constexpr size_t counter_count = 4;

bool goes_far(const Node& node) {
  return !node.destinations.empty() && !node.has(Modifier::shared) &&
         (effect_of(node) == Effect::load || node.opcode == Opcode::atom);
}

// By load: the place of the first node in the block that reads its result.
std::unordered_map<const Node*, size_t> first_readers(const Function& function, const Block& block) {
  std::unordered_map<const Node*, size_t> readers;
  for (size_t place = 0; place < block.nodes.size(); ++place) {
    block.nodes[place]->each_use([&](Value value) {
      const Node* definition = function[value].definition;
      if (definition != nullptr && goes_far(*definition)) readers.try_emplace(definition, place);
    });
  }
  return readers;
}

Control& control_of(Node& node) { return node.control ? *node.control : node.control.emplace(); }

void share_in_block(const Function& function, const Block& block) {
  const auto readers = first_readers(function, block);
  std::array<size_t, counter_count> due{};  // Where each counter is next waited for, or 0 if it is free.
  for (size_t place = 0; place < block.nodes.size(); ++place) {
    Node& node = *block.nodes[place];
    for (size_t counter = 0; counter < counter_count; ++counter) {
      if (due[counter] != place || place == 0) continue;
      control_of(node).wait_mask |= 1U << (first_counter + counter);
      due[counter] = 0;
    }
    const auto reader = readers.find(&node);
    if (reader == readers.end()) continue;
    // One that its reader waits for anyway; or a free one; or the last that is due before; or the first due after.
    auto* chosen = std::ranges::min_element(due, {}, [needed = reader->second](size_t when) {
      const int rank = when == needed ? 0 : when == 0 ? 1 : when < needed ? 2 : 3;
      return std::pair(rank, rank == 2 ? needed - when : when);
    });
    *chosen = *chosen == 0 ? reader->second : std::min(*chosen, reader->second);
    control_of(node).write_counter = static_cast<uint8_t>(first_counter + (chosen - due.begin()));
  }
}

}  // namespace

void share_counters(Function& function) {
  for (const Block& block : function.blocks) share_in_block(function, block);
}

}  // namespace warpsim::isa::passes
