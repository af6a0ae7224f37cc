// Spilling: a chosen variable lives in its home, and each node that mentions it works on a short-lived stand-in.
#include <algorithm>
#include <numeric>
#include <utility>

#include "isa/passes/builder.h"
#include "isa/passes/registers.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

// Beyond this many, the registers that calls overwrite are not worth keeping clear of.
constexpr uint32_t most_to_avoid = 128;

class Spiller {
 public:
  Spiller(Function& function, const Flow& flow, Variables& variables, bool predicates)
      : function_(function),
        flow_(flow),
        variables_(variables),
        predicates_(predicates),
        liveness_(function),
        builder_(function),
        homes_(variables.all().size()) {}

  void run(int limit) {
    measure_pressure();
    bool any = false;
    const bool calls_overwrite = predicates_ || function_.below.recursive || function_.below.registers > most_to_avoid;
    for (uint32_t number = 0; number < homes_.size() && calls_overwrite; ++number) {
      if (!any_word(number, [&](const Range& range) { return liveness_.crosses_call(range); })) continue;
      evict(number);
      any = true;
    }
    if (std::ranges::max(pressure_) > limit) {
      for (const uint32_t number : cheapest_first()) {
        if (any_word(number, [&](const Range& range) { return is_crowded(range, limit); })) evict(number);
      }
      any = true;
    }
    if (!any) return;
    for (Block& block : function_.blocks) rewrite(block);
  }

 private:
  [[nodiscard]] std::span<const Range> ranges_of(uint32_t number) const {
    const Variable& variable = variables_.all()[number];
    const ValueInfo& info = function_[variable.first];
    const bool concerned = predicates_ ? info.predicate() : info.kind == Operand::Kind::reg;
    return {&liveness_.ranges[variable.first], concerned ? variable.width : 0};
  }

  template <class Test>
  [[nodiscard]] bool any_word(uint32_t number, Test test) const {
    return std::ranges::any_of(ranges_of(number), test);
  }

  void measure_pressure() {
    pressure_.assign(liveness_.length + 1, 0);
    for (uint32_t number = 0; number < homes_.size(); ++number) {
      for (const Range& range : ranges_of(number)) {
        for (const Segment& segment : range) {
          ++pressure_[segment.start];
          --pressure_[segment.end];
        }
      }
    }
    std::partial_sum(pressure_.begin(), pressure_.end(), pressure_.begin());
  }

  // Away from the nodes at its ends, where a stand-in would be live instead.
  [[nodiscard]] bool is_crowded(const Range& range, int limit) const {
    for (const Segment& segment : range) {
      for (uint32_t at = segment.start + 2; at + 2 < segment.end; ++at) {
        if (pressure_[at] > limit) return true;
      }
    }
    return false;
  }

  // By the accesses that spilling would add, for each position at which it frees a register.
  [[nodiscard]] std::vector<uint32_t> cheapest_first() const {
    std::vector<float> costs(homes_.size());
    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
      const auto count = [&](Value value) {
        if (function_[value].computed) costs[variables_.number_of(value)] += flow_.frequency(id);
      };
      for (Node* node : function_.blocks[id].nodes) {
        node->each_use(count);
        node->each_result(count);
      }
    }
    std::vector<uint32_t> numbers;
    for (uint32_t number = 0; number < homes_.size(); ++number) {
      uint32_t length = 0;
      for (const Range& range : ranges_of(number)) {
        for (const Segment& segment : range) length += segment.end - segment.start;
      }
      if (length == 0 || homes_[number] || variables_.all()[number].pinned) continue;
      costs[number] /= static_cast<float>(length);
      numbers.push_back(number);
    }
    std::ranges::stable_sort(numbers, {}, [&](uint32_t number) { return costs[number]; });
    return numbers;
  }

  void evict(uint32_t number) {
    for (const Range& range : ranges_of(number)) {
      for (const Segment& segment : range) {
        for (int& live : std::span(pressure_).subspan(segment.start, segment.end - segment.start)) --live;
      }
    }
    const Variable variable = variables_.all()[number];
    const auto kind = function_[variable.first].uniform() ? Operand::Kind::uniform_reg : Operand::Kind::reg;
    homes_[number] = predicates_ ? variables_.add(kind, 1).first
                                 : function_.add_to_frame(4 * variable.width, 4 * variable.alignment());
  }

  void rewrite(Block& block) {
    std::vector<Node*> nodes;
    const auto flush = [&] { std::ranges::copy(builder_.take_nodes(), std::back_inserter(nodes)); };
    for (Node* node : block.nodes) {
      builder_.source = node->source;
      stand_ins_.clear();
      for (Arg& source : node->sources) transfer(source.words(), Opcode::ld);
      for (Value& prior : node->priors) transfer({&prior, 1}, Opcode::ld);
      transfer(node->guard.words(), Opcode::ld);
      transfer({&node->joint_members, 1}, Opcode::ld);
      flush();
      nodes.push_back(node);
      for (Arg& result : node->destinations) transfer(result.words(), Opcode::st);
      flush();
    }
    block.nodes = std::move(nodes);
  }

  // If the words were spilled, replaces them with stand-ins, and loads or stores those.
  void transfer(std::span<Value> words, Opcode direction) {
    if (!function_[words[0]].computed) return;
    const uint32_t number = variables_.number_of(words[0]);
    if (number >= homes_.size() || !homes_[number]) return;
    const Variable variable = variables_.all()[number];
    Value& stand_in = stand_ins_[number];
    if (stand_in == zero) stand_in = variables_.add(function_[variable.first].kind, variable.width).first;
    const uint32_t offset = *homes_[number] + 4 * (words[0] - variable.first);
    for (Value& word : words) word = stand_in + (word - variable.first);

    if (predicates_) return transfer_predicate(stand_in, *homes_[number], direction);
    const size_t step = words.size() == 2 || words.size() % 4 == 0 ? std::min<size_t>(words.size(), 4) : 1;
    for (size_t word = 0; word < words.size(); word += step) {
      Node& access = builder_.emit({.opcode = direction,
                                    .modifiers = {Modifier::local},
                                    .types = {bit_type_of(32 * step)},
                                    .sources = {stack_pointer, zero, builder_.number(offset + 4 * word)}});
      (direction == Opcode::ld ? access.destinations : access.sources).emplace_back(words.subspan(word, step));
    }
  }

  void transfer_predicate(Value predicate, Value home, Opcode direction) {
    if (direction == Opcode::ld) {
      builder_.emit({Opcode::setp, {Modifier::ne}, {Type::u32}, {predicate}, {home, zero}});
    } else {
      builder_.emit({Opcode::selp, {}, {Type::b32}, {home}, {builder_.number(1), zero, predicate}});
    }
  }

  Function& function_;
  const Flow& flow_;
  Variables& variables_;
  bool predicates_;
  const Liveness liveness_;
  Builder builder_;
  std::vector<int> pressure_;                   // By position.
  std::vector<std::optional<uint32_t>> homes_;  // By variable: an offset in the frame, or for a predicate a value.
  std::unordered_map<uint32_t, Value> stand_ins_;
};

}  // namespace

void spill_predicates(Function& function, const Flow& flow, Variables& variables, uint32_t limit) {
  Spiller(function, flow, variables, true).run(static_cast<int>(limit));
}

void spill_registers(Function& function, const Flow& flow, Variables& variables, uint32_t limit) {
  Spiller(function, flow, variables, false).run(static_cast<int>(limit));
}

}  // namespace warpsim::isa::passes
