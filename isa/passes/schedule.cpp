// List scheduling. The source order is taken as a timetable, and each node's deadline is the latest place at which its
// result would be ready for those that follow. Nodes go by deadline, so loads rise until the registers run out.
#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>
#include <utility>

#include "isa/passes/cost.h"
#include "isa/passes/liveness.h"
#include "isa/passes/passes.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

constexpr int hardware_predicates = 7;
constexpr int hardware_uniform_registers = 63;
constexpr int unusable_registers = 3;  // The stack pointer, and the gaps that ptxas leaves beside pairs and quads.
constexpr int most_recomputed = 6;     // Values that ptxas works out again in each round of a loop, to free registers.
constexpr int short_latency = 5;
constexpr size_t candidates = 48;        // How many of the most urgent nodes are looked at.
constexpr size_t tracked_accesses = 96;  // How many accesses are told apart, before one is taken to conflict with all.

// Live values: in ordinary registers, in uniform registers, and predicates.
using Pressure = std::array<int, 3>;

size_t file_of(const ValueInfo& info) { return info.predicate() ? 2 : info.uniform() ? 1 : 0; }

struct Item {
  Node* node = nullptr;
  std::vector<std::pair<uint32_t, int>> followers;  // With the cycles that each must wait.
  uint32_t waits_for = 0;
  int deadline = 0;
  int ready_at = 0;
  bool done = false;
};

// Nothing at all moves past these.
bool is_wall(const Node& node) {
  return node.opcode == Opcode::call || node.opcode == Opcode::syscall || node.opcode == Opcode::yield ||
         (node.opcode == Opcode::nop && !node.destinations.empty()) || (node.opcode == Opcode::s2r && !is_pure(node)) ||
         has_slow_path(node);
}

class Graph {
 public:
  Graph(const Function& function, const Block& block) : items(block.nodes.size()), function_(function) {
    for (uint32_t index = 0; index < items.size(); ++index) {
      Node& node = *(items[index].node = block.nodes[index]);
      node.each_use([&](Value value) {
        const auto producer = producers_.find(value);
        if (producer != producers_.end())
          order(producer->second, index, latency_of(function, *items[producer->second].node));
        if (function[value].computed && function[value].definition == nullptr) phi_readers_[value].push_back(index);
      });
      node.each_result([&](Value value) {
        if (function[value].computed) producers_[value] = index;
      });
      order_walls(index, is_wall(node) || index + 1 == items.size());
      order_effects(index);
    }
    order_loop_updates(block);
  }

  std::vector<Item> items;

 private:
  void order(uint32_t first, uint32_t second, int latency = 0) {
    items[first].followers.emplace_back(second, latency);
    ++items[second].waits_for;
  }

  void order_walls(uint32_t index, bool wall) {
    if (wall_) order(*wall_, index);
    if (!wall) return;
    for (uint32_t other = wall_ ? *wall_ + 1 : 0; other < index; ++other) order(other, index);
    wall_ = index;
  }

  void order_effects(uint32_t index) {
    const Node& node = *items[index].node;
    const Effect effect = effect_of(node);
    if (effect == Effect::none || (effect == Effect::load && node.has(Modifier::nc))) return;
    if (fence_) order(*fence_, index);
    const bool fences = effect == Effect::ordered || (effect == Effect::store && accesses_.size() > tracked_accesses);
    for (const uint32_t other : fences || effect == Effect::store ? accesses_ : stores_) {
      const Node& earlier = *items[other].node;
      const bool in_memory = effect != Effect::collective && effect_of(earlier) != Effect::collective;
      if (fences || (in_memory && may_overlap(function_, earlier, node))) order(other, index);
    }
    if (fences) {
      fence_ = index;
      accesses_.clear();
      stores_.clear();
      return;
    }
    accesses_.push_back(index);
    if (effect == Effect::store) stores_.push_back(index);
  }

  // A loop's variable is updated after its old value has been read, so that the two can share a register.
  void order_loop_updates(const Block& block) {
    for (const BlockId next : block.successors) {
      for (const Phi& phi : function_.blocks[next].phis) {
        const auto update = producers_.find(phi.inputs.back());
        if (update == producers_.end()) continue;
        for (const uint32_t reader : phi_readers_[phi.result]) {
          if (reader < update->second) order(reader, update->second);
        }
      }
    }
  }

  const Function& function_;
  std::unordered_map<Value, uint32_t> producers_;
  std::unordered_map<Value, std::vector<uint32_t>> phi_readers_;
  std::optional<uint32_t> wall_;
  std::optional<uint32_t> fence_;
  std::vector<uint32_t> accesses_;  // Since the fence.
  std::vector<uint32_t> stores_;
};

// Counts the live values as a block's nodes are placed.
class PressureTracker {
 public:
  explicit PressureTracker(Function& function)
      : function_(function), live_outs_(find_live_outs(function)), readers_(function.value_count()) {}

  void start(BlockId id) {
    for (const Value value : counted_) readers_[value] = 0;
    counted_.clear();
    live = {};
    const auto count = [&](Value value) {
      if (!function_[value].computed || readers_[value]++ > 0) return;
      counted_.push_back(value);
      if (function_[value].block != id || function_[value].definition == nullptr) ++live[file_of(function_[value])];
    };
    std::ranges::for_each(live_outs_[id], count);
    for (Node* node : function_.blocks[id].nodes) node->each_use(count);
  }

  // How many of the registers that pass through the block hold what one instruction could work out again there.
  [[nodiscard]] int recomputable(BlockId id) const {
    const std::vector<Value>& through = live_outs_[id];
    return static_cast<int>(std::ranges::count_if(through, [&](Value value) {
      const ValueInfo& info = function_[value];
      if (file_of(info) != 0 || info.block == id || info.definition == nullptr || !is_pure(*info.definition))
        return false;
      bool at_hand = true;
      info.definition->each_use([&](Value source) {
        const ValueInfo& needed = function_[source];
        at_hand = at_hand && (!needed.computed || needed.uniform() || std::ranges::binary_search(through, source));
      });
      return at_hand;
    }));
  }

  Pressure after(Node& node) {
    const Pressure before = live;
    place(node);
    node.each_use([&](Value value) { ++readers_[value]; });
    return std::exchange(live, before);
  }

  void place(Node& node) {
    node.each_use([&](Value value) {
      if (--readers_[value] == 0 && function_[value].computed) --live[file_of(function_[value])];
    });
    node.each_result([&](Value value) {
      if (readers_[value] > 0 && function_[value].computed) ++live[file_of(function_[value])];
    });
  }

  Pressure live{};

 private:
  Function& function_;
  std::vector<std::vector<Value>> live_outs_;
  std::vector<int> readers_;  // By value: those still to come, with one for all that follow the block.
  std::vector<Value> counted_;
};

// The registers that will be live further on, if the nodes that are left keep their order.
class Forecast {
 public:
  Forecast(const Block& block, PressureTracker& pressure) : peaks_(block.nodes.size() / stretch + 1) {
    for (size_t index = 0; index < block.nodes.size(); ++index) {
      pressure.place(*block.nodes[index]);
      peaks_[index / stretch] = std::max(peaks_[index / stretch], pressure.live[0]);
    }
  }

  // The peaks of the whole stretches of nodes between two.
  std::span<int> between(size_t first, size_t last) {
    const size_t start = first / stretch + 1;
    return std::span(peaks_).subspan(start, std::max(last / stretch, start) - start);
  }

 private:
  static constexpr size_t stretch = 16;

  std::vector<int> peaks_;
};

class Scheduler {
 public:
  Scheduler(const Function& function, const Block& block, PressureTracker& pressure, Forecast forecast, int budget)
      : function_(function),
        items_(Graph(function, block).items),
        pressure_(pressure),
        forecast_(std::move(forecast)),
        budget_(budget) {
    int time = 0;
    for (Item& item : items_) item.deadline = time += cost_of(function, *item.node).issues;
    for (auto index = static_cast<uint32_t>(items_.size()); index-- > 0;) {
      Item& item = items_[index];
      for (const auto& [follower, latency] : item.followers) {
        // Short latencies are covered by whatever is near, and so bring nothing forward.
        item.deadline = std::min(item.deadline, items_[follower].deadline - (latency > short_latency ? latency : 1));
      }
      if (item.waits_for == 0) ready_.emplace(item.deadline, index);
    }
  }

  std::vector<Node*> run() {
    std::vector<Node*> nodes;
    while (!ready_.empty()) {
      const uint32_t index = choose();
      Item& item = items_[index];
      ready_.erase({item.deadline, index});
      item.done = true;
      nodes.push_back(item.node);
      const int before = pressure_.live[0];
      pressure_.place(*item.node);
      for (int& peak : forecast_.between(first_left_, index)) peak += pressure_.live[0] - before;
      now_ = std::max(now_, item.ready_at);
      for (const auto& [follower, latency] : item.followers) {
        Item& next = items_[follower];
        next.ready_at = std::max(next.ready_at, now_ + latency);
        if (--next.waits_for == 0) ready_.emplace(next.deadline, follower);
      }
      now_ += cost_of(function_, *item.node).issues;
    }
    return nodes;
  }

 private:
  [[nodiscard]] bool fits(uint32_t index, const Pressure& after, int reserved) {
    const Pressure limits{budget_ - reserved, hardware_uniform_registers / 2, hardware_predicates};
    for (size_t file = 0; file < limits.size(); ++file) {
      if (after[file] > limits[file] && after[file] > pressure_.live[file]) return false;
    }
    const int growth = after[0] - pressure_.live[0];
    const auto has_room = [&](int peak) { return peak + growth <= budget_; };
    return growth <= 0 || std::ranges::all_of(forecast_.between(first_left_, index), has_room);
  }

  // The most urgent node that can issue now; or else the one that can soonest; or else the first in source order.
  // A node that goes ahead of more urgent ones must leave registers for them.
  uint32_t choose() {
    while (items_[first_left_].done) ++first_left_;
    std::optional<uint32_t> soonest;
    int reserved = 0;
    size_t seen = 0;
    for (auto entry = ready_.begin(); entry != ready_.end() && seen++ < candidates; ++entry) {
      const auto [deadline, index] = *entry;
      const Item& item = items_[index];
      const Pressure after = pressure_.after(*item.node);
      const int growth = std::max(after[0] - pressure_.live[0], 0);
      const bool is_far_off = deadline > ready_.begin()->first + far_off;
      // A short gap is not worth registers that would then stay taken for long.
      const bool premature = is_far_off && growth > 0 && soonest && items_[*soonest].ready_at <= now_ + short_latency &&
                             latency_of(function_, *item.node) <= short_latency;
      const bool is_sooner = !soonest || item.ready_at < items_[*soonest].ready_at;
      if (is_sooner && !premature && fits(index, after, is_far_off ? budget_ / 4 : reserved)) {
        if (item.ready_at <= now_) return index;
        soonest = index;
      }
      reserved = std::min(reserved + growth, budget_ / 4);
    }
    const uint32_t chosen = soonest.value_or(first_left_);
    return straggler_before(items_[chosen]).value_or(chosen);
  }

  // Rather than wait for memory now and again a moment later, go a little over the budget for the last loads of a
  // batch.
  [[nodiscard]] std::optional<uint32_t> straggler_before(const Item& waiter) const {
    constexpr int moment = 4;
    constexpr int overshoot = 2;
    const int wait = waiter.ready_at - now_;
    const auto [deadline, index] = *ready_.begin();
    const int latency = latency_of(function_, *items_[index].node);
    const bool pays = wait > 2 * far_off && latency >= wait && deadline + latency <= waiter.deadline + moment;
    return pays && pressure_.live[0] < budget_ + overshoot ? std::optional(index) : std::nullopt;
  }

  static constexpr int far_off = 24;

  const Function& function_;
  std::vector<Item> items_;
  PressureTracker& pressure_;
  Forecast forecast_;
  int budget_;
  std::set<std::pair<int, uint32_t>> ready_;  // By deadline.
  uint32_t first_left_ = 0;
  int now_ = 0;
};

// A node that is part of another's machine instruction goes straight before it.
void keep_bundles(const Function& function, Block& block) {
  std::vector<Node*> nodes;
  std::vector<Node*> waiting;
  for (Node* node : block.nodes) {
    std::vector<Node*> parts;
    node->each_use([&](Value value) {
      if (std::erase(waiting, function[value].definition) != 0) parts.push_back(function[value].definition);
    });
    const bool is_part = node->free && is_pure(*node) && parts.empty();
    if (node == block.nodes.back()) nodes.insert(nodes.end(), waiting.begin(), waiting.end());
    nodes.insert(nodes.end(), parts.begin(), parts.end());
    (is_part ? waiting : nodes).push_back(node);
  }
  block.nodes = std::move(nodes);
}

}  // namespace

uint32_t register_pressure(Function& function) {
  PressureTracker pressure(function);
  int highest = 0;
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    pressure.start(id);
    for (Node* node : function.blocks[id].nodes) {
      pressure.place(*node);
      highest = std::max(highest, pressure.live[0]);
    }
  }
  return highest + 1;  // With the stack pointer.
}

void schedule(Function& function, uint32_t budget) {
  PressureTracker pressure(function);
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    Block& block = function.blocks[id];
    if (block.nodes.size() <= 2) continue;
    pressure.start(id);
    const int on_entry = pressure.live[0];
    Forecast forecast(block, pressure);
    // Where more passes through the block than fits, ptxas has recomputed some of it, and has room after all.
    const int through = std::max(on_entry, pressure.live[0]);
    const bool loops = std::ranges::count(block.successors, id) != 0;
    const int allowed = static_cast<int>(budget) - unusable_registers +
                        (loops ? std::min(pressure.recomputable(id), most_recomputed) : 0);
    pressure.start(id);
    block.nodes =
        Scheduler(function, block, pressure, std::move(forecast), through > allowed ? through + allowed / 2 : allowed)
            .run();
    keep_bundles(function, block);
  }
}

}  // namespace warpsim::isa::passes
