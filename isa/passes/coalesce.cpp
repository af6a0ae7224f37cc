// From SSA values to variables. Each constraint first gets copies of its own, so that it can always be met; then the
// two sides of each copy are merged, hottest first, unless they are live together with different contents.
#include <algorithm>
#include <utility>

#include "isa/abi.h"
#include "isa/passes/registers.h"
#include "isa/passes/ssa.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

// Values that share registers, each at an offset.
struct Web {
  std::vector<Value> members;
  std::vector<Range> words;
  std::optional<uint32_t> pinned;
};

bool conflict(const Range& a, const Range& b) {
  if (a.size() > b.size()) return conflict(b, a);
  for (const Segment& mine : a) {
    auto other = std::ranges::upper_bound(b, mine.start, {}, &Segment::end);
    for (; other != b.end() && other->start < mine.end; ++other) {
      if (other->content != mine.content) return true;
    }
  }
  return false;
}

void absorb(Range& into, const Range& from) {
  for (Segment segment : from) {
    const auto first = std::ranges::upper_bound(into, segment.start, {}, &Segment::end);
    auto last = first;
    for (; last != into.end() && last->start < segment.end; ++last) {
      segment.start = std::min(segment.start, last->start);
      segment.end = std::max(segment.end, last->end);
    }
    into.insert(into.erase(first, last), segment);
  }
}

class Coalescer {
 public:
  Coalescer(Function& function, const Flow& flow) : function_(function), flow_(flow) {}

  Variables run() {
    for (Block& block : function_.blocks) {
      for (Node* node : block.nodes) isolate(*node);
      block.nodes = std::exchange(nodes_, {});
    }
    leave_ssa(function_);
    make_webs();
    merge_copies();
    return rename();
  }

 private:
  Value copy_of(Value value, Operand::Kind kind, const Node& user) {
    const Value copy = function_.fresh(kind);
    nodes_.push_back(function_.make_copy(copy, value, user.source));
    return copy;
  }

  void isolate(Node& node) {
    const bool passes_values = node.opcode == Opcode::call || node.opcode == Opcode::syscall ||
                               node.opcode == Opcode::ret || node.opcode == Opcode::nop ||
                               node.joint_members != undefined;
    if (passes_values) return isolate_call(node);
    for (Arg& source : node.sources) isolate_wide(source, node);
    size_t word = 0;
    node.each_result([&](Value result) {
      if (node.priors.empty()) return;
      Value& prior = node.priors[word++];
      if (prior == undefined) return;
      prior = copy_of(prior, function_[result].kind, node);
      ties_.emplace_back(result, prior);
    });
    for (const Arg& result : node.destinations) {
      if (result.width > 1 && function_[result[0]].computed) tuples_.push_back(result);
    }
    nodes_.push_back(&node);
  }

  void isolate_wide(Arg& source, const Node& user) {
    if (source.width == 1 || is_fixed_operand(function_, source) || is_whole_result(function_, source)) return;
    const bool uniform =
        std::ranges::none_of(source.words(),
                             [&](Value value) { return function_[value].computed && !function_[value].uniform(); }) &&
        std::ranges::any_of(source.words(), [&](Value value) { return function_[value].uniform(); });
    for (Value& value : source.words()) {
      value = copy_of(value, uniform ? Operand::Kind::uniform_reg : Operand::Kind::reg, user);
    }
    tuples_.push_back(source);
  }

  // A list of arguments or results has at most one pair, and at most one predicate.
  void pin(const Arg& arg, uint32_t& next_register) {
    if (arg.width == 2) tuples_.push_back(arg);
    pins_.emplace_back(arg[0], function_[arg[0]].predicate() ? 0
                               : arg.width == 2              ? return_address_register
                                                             : next_register++);
  }

  void isolate_call(Node& node) {
    const size_t first = nodes_.size();
    uint32_t next_register = abi::first_argument;
    for (size_t index = node.opcode == Opcode::call ? 2 : 0; index < node.sources.size(); ++index) {
      Arg& source = node.sources[index];
      for (Value& value : source.words()) {
        value = copy_of(value, function_[value].predicate() ? Operand::Kind::pred : Operand::Kind::reg, node);
      }
      nodes_.back()->sources[0].invert = std::exchange(source.invert, false);
      pin(source, next_register);
    }
    if (node.opcode == Opcode::call) isolate_wide(node.sources[0], node);
    nodes_.push_back(&node);
    node.each_result([&](Value& result) {
      const Value wanted = std::exchange(result, function_.fresh(function_[result].kind));
      function_[wanted].definition = nullptr;
      if (function_[wanted].uses > 0) nodes_.push_back(function_.make_copy(wanted, result, node.source));
    });
    next_register = abi::first_argument;
    for (const Arg& result : node.destinations) pin(result, next_register);
    // The hardware's code has these copies only on a path that a whole warp does not take.
    for (Node* other : std::span(nodes_).subspan(first))
      other->free = other != &node && node.joint_members != undefined;
  }

  void make_webs() {
    Liveness liveness(function_);
    web_of_.resize(function_.value_count());
    offset_of_.resize(function_.value_count());
    for (Value value = 0; value < function_.value_count(); ++value) {
      if (liveness.ranges[value].empty()) continue;
      web_of_[value] = static_cast<uint32_t>(webs_.size());
      webs_.push_back({.members = {value}, .words = {std::move(liveness.ranges[value])}});
    }
    for (const Arg& tuple : tuples_) {
      webs_[web_of_[tuple[0]]].words.resize(tuple.width);
      for (unsigned word = 1; word < tuple.width; ++word) merge(web_of_[tuple[0]], web_of_[tuple[word]], word);
    }
    for (const auto& [result, prior] : ties_) merge(web_of_[result], web_of_[prior], offset_of_[result]);
    for (const auto& [value, place] : pins_) webs_[web_of_[value]].pinned = place;
  }

  void merge(uint32_t into, uint32_t from, uint32_t offset) {
    const Web gone = std::exchange(webs_[from], {});
    for (size_t word = 0; word < gone.words.size(); ++word) absorb(webs_[into].words[offset + word], gone.words[word]);
    for (const Value value : gone.members) {
      web_of_[value] = into;
      offset_of_[value] += offset;
      webs_[into].members.push_back(value);
    }
  }

  void try_to_merge(Value a, Value b) {
    if (!function_[a].computed || !function_[b].computed || function_[a].kind != function_[b].kind) return;
    const auto size = [&](Value value) {
      return std::pair(webs_[web_of_[value]].words.size(), webs_[web_of_[value]].members.size());
    };
    if (size(a) < size(b)) std::swap(a, b);
    const Web& large = webs_[web_of_[a]];
    const Web& small = webs_[web_of_[b]];
    if (&large == &small || large.pinned || small.pinned || offset_of_[a] < offset_of_[b]) return;
    const uint32_t offset = offset_of_[a] - offset_of_[b];
    const auto width = static_cast<uint32_t>(small.words.size());
    if (offset + width > large.words.size() || offset % Variable{.width = width}.alignment() != 0) return;
    for (uint32_t word = 0; word < width; ++word) {
      if (conflict(large.words[offset + word], small.words[word])) return;
    }
    merge(web_of_[a], web_of_[b], offset);
  }

  void merge_copies() {
    std::vector<std::pair<unsigned, const Node*>> copies;
    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
      for (const Node* node : function_.blocks[id].nodes) {
        if (node->is_copy() && node->result().width == 1) copies.emplace_back(flow_.depth(id), node);
      }
    }
    std::ranges::stable_sort(copies, std::greater{}, [](const auto& copy) { return copy.first; });
    for (const auto& [depth, copy] : copies) try_to_merge(copy->result()[0], copy->sources[0][0]);
  }

  Variables rename() {
    Variables variables(function_);
    std::vector<Value> firsts(webs_.size());
    for (size_t number = 0; number < webs_.size(); ++number) {
      const Web& web = webs_[number];
      if (web.members.empty()) continue;
      const auto width = static_cast<uint32_t>(web.words.size());
      firsts[number] = variables.add(function_[web.members[0]].kind, width, web.pinned).first;
    }
    const auto rename_value = [&](Value& value) {
      if (function_[value].computed) value = firsts[web_of_[value]] + offset_of_[value];
    };
    for (Block& block : function_.blocks) {
      for (Node* node : block.nodes) {
        node->each_use(rename_value);
        node->each_result(rename_value);
      }
      std::erase_if(block.nodes,
                    [](const Node* node) { return node->is_copy() && node->sources[0] == node->result(); });
    }
    return variables;
  }

  Function& function_;
  const Flow& flow_;
  std::vector<Node*> nodes_;
  std::vector<Arg> tuples_;
  std::vector<std::pair<Value, Value>> ties_;
  std::vector<std::pair<Value, uint32_t>> pins_;
  std::vector<Web> webs_;
  std::vector<uint32_t> web_of_;
  std::vector<uint32_t> offset_of_;
};

}  // namespace

Variable Variables::add(Operand::Kind kind, uint32_t width, std::optional<uint32_t> pinned) {
  const Value first = function_.fresh_words(width, kind)[0];
  numbers_.resize(function_.value_count(), static_cast<uint32_t>(variables_.size()));
  return variables_.emplace_back(Variable{first, width, pinned});
}

Variables coalesce(Function& function, const Flow& flow) { return Coalescer(function, flow).run(); }

}  // namespace warpsim::isa::passes
