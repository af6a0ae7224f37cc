// Liveness, found a value at a time by walking back from its uses, so that the work is the size of the answer.
#include "isa/passes/liveness.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpsim::isa::passes {
namespace {

struct Mention {
  enum Kind : uint8_t { written, read_on_entry, read_on_exit };

  Value value;
  Kind kind;
  BlockId block;

  auto operator<=>(const Mention&) const = default;
};

// The mentions of the values that are live across some edge, with each value's writes first.
std::vector<Mention> find_mentions(Function& function) {
  std::vector<Mention> mentions;
  std::vector<BlockId> last_written(function.value_count(), no_block);
  std::vector<bool> crosses(function.value_count());
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    const auto read = [&](Value value, Mention::Kind kind, BlockId block) {
      if (!function[value].computed) return;
      mentions.push_back({value, kind, block});
      crosses[value] = true;
    };
    const auto write = [&](Value value) {
      if (std::exchange(last_written[value], id) != id) mentions.push_back({value, Mention::written, id});
    };
    const Block& block = function.blocks[id];
    for (const Phi& phi : block.phis) {
      write(phi.result);
      for (size_t edge = 0; edge < phi.inputs.size(); ++edge) {
        read(phi.inputs[edge], Mention::read_on_exit, block.predecessors[edge]);
      }
    }
    for (Node* node : block.nodes) {
      node->each_use([&](Value value) {
        if (last_written[value] != id) read(value, Mention::read_on_entry, id);
      });
      node->each_result(write);
    }
  }
  std::erase_if(mentions, [&](const Mention& mention) { return !crosses[mention.value]; });
  std::ranges::sort(mentions, std::less{});
  return mentions;
}

// What each value that is written only once holds: the value that it was first copied from, or itself.
std::vector<Value> find_contents(Function& function, std::vector<uint8_t>& writes) {
  for (const Block& block : function.blocks) {
    for (Node* node : block.nodes) node->each_result([&](Value value) { writes[value] += writes[value] < 2 ? 1 : 0; });
  }
  std::vector<Value> contents(function.value_count());
  std::iota(contents.begin(), contents.end(), 0);
  for (const Block& block : function.blocks) {
    for (const Node* node : block.nodes) {
      if (!node->is_copy()) continue;
      const Value to = node->result()[0];
      const Value from = node->sources[0][0];
      if (writes[to] == 1 && writes[from] == 1 && function[from].computed) contents[to] = contents[from];
    }
  }
  return contents;
}

}  // namespace

std::vector<std::vector<Value>> find_live_outs(Function& function) {
  std::vector<std::vector<Value>> live_outs(function.blocks.size());
  std::vector<Value> written(function.blocks.size(), zero);  // By block: the latest value that it writes,
  std::vector<Value> entered(function.blocks.size(), zero);  // and the latest that is live on entry to it.
  std::vector<BlockId> pending;
  for (const auto [value, kind, block] : find_mentions(function)) {
    const auto enter = [&, live = value](BlockId id) {
      if (std::exchange(entered[id], live) == live) return;
      pending.insert(pending.end(), function.blocks[id].predecessors.begin(), function.blocks[id].predecessors.end());
    };
    if (kind == Mention::written) written[block] = value;
    if (kind == Mention::read_on_entry) enter(block);
    if (kind == Mention::read_on_exit) pending.push_back(block);
    while (!pending.empty()) {
      const BlockId id = pending.back();
      pending.pop_back();
      if (!live_outs[id].empty() && live_outs[id].back() == value) continue;
      live_outs[id].push_back(value);
      if (written[id] != value) enter(id);
    }
  }
  return live_outs;
}

Liveness::Liveness(Function& function) : ranges(function.value_count()) {
  const auto live_outs = find_live_outs(function);
  std::vector<uint8_t> writes(function.value_count());
  const std::vector<Value> contents = find_contents(function, writes);
  for (const Block& block : function.blocks) length += 2 * static_cast<uint32_t>(block.nodes.size());

  std::vector<uint32_t> ends(function.value_count());  // Of the segment being traced backwards, or 0.
  const auto close = [&](Value value, uint32_t start, Value content) {
    const uint32_t end = std::max(std::exchange(ends[value], 0), start + 1);
    Range& range = ranges[value];
    if (!range.empty() && range.back().start == end && range.back().content == content) {
      range.back().start = start;
    } else {
      range.push_back({start, end, content});
    }
  };

  uint32_t position = length;
  for (size_t id = function.blocks.size(); id-- > 0;) {
    std::vector<Value> open = live_outs[id];
    for (const Value value : open) ends[value] = position;
    const std::vector<Node*>& nodes = function.blocks[id].nodes;
    for (auto at = nodes.rbegin(); at != nodes.rend(); ++at) {
      Node& node = **at;
      position -= 2;
      if (node.opcode == Opcode::call) calls.push_back(position);
      node.each_result([&](Value value) {
        if (!function[value].computed) return;
        const bool carries = writes[value] > 1 && node.is_copy() && function[node.sources[0][0]].computed;
        close(value, position + 1, contents[carries ? node.sources[0][0] : value]);
      });
      node.each_use([&](Value value) {
        if (!function[value].computed || ends[value] != 0) return;
        ends[value] = position + 1;
        open.push_back(value);
      });
    }
    for (const Value value : open) {
      if (ends[value] != 0) close(value, position, contents[value]);
    }
  }
  for (Range& range : ranges) std::ranges::reverse(range);
  std::ranges::reverse(calls);
}

bool Liveness::crosses_call(const Range& range) const {
  return std::ranges::any_of(range, [&](const Segment& segment) {
    const auto call = std::ranges::lower_bound(calls, segment.start);
    return call != calls.end() && *call + 1 < segment.end;
  });
}

}  // namespace warpsim::isa::passes
