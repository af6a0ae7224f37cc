// Unrolling counted loops of one block, as ptxas does.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "isa/passes/builder.h"
#include "isa/passes/cost.h"
#include "isa/passes/passes.h"
#include "isa/passes/refine.h"
#include "isa/passes/ssa.h"
#include "isa/passes/traits.h"

namespace warpsim::isa::passes {
namespace {

// A loop of one block that goes round again while `counter` has not reached `bound`.
struct CountedLoop {
  BlockId preheader = 0;
  BlockId body = 0;
  Value counter = undefined;  // As it is when it is tested.
  Value start = undefined;
  uint32_t lead = 0;  // In the first round, the counter is start + lead.
  int32_t step = 0;
  Value bound = undefined;
  Modifier relation = Modifier::ne;
  Type type = Type::s32;
  uint32_t copies = 1;
  bool whole = false;  // The copies are all the rounds that there are.
};

// A value as another plus a constant.
std::pair<Value, uint32_t> offset_form(const Function& function, Value value) {
  const Node* sum = function[value].definition;
  if (sum != nullptr && sum->opcode == Opcode::add && is_plain_integer(*sum) && sum->sources[0] == sum->sources[0][0]) {
    if (const auto offset = number_in(function, sum->sources[1])) return {sum->sources[0][0], *offset};
  }
  return {value, 0};
}

std::optional<CountedLoop> as_counted(const Function& function, const Loop& loop, size_t side) {
  const Block& body = function.blocks[loop.header];
  const Arg condition = body.end().sources[0].inverted(body.successors[0] != loop.header);
  const Node* test = function[condition[0]].definition;
  if (test == nullptr || test->opcode != Opcode::setp || test->sources.size() != 2 || test->destinations.size() != 1 ||
      !is_integer(test->type()) || bits_of(test->type()) != 32) {
    return std::nullopt;
  }
  CountedLoop counted{.preheader = loop.preheader, .body = loop.header, .counter = test->sources[side][0]};
  counted.bound = test->sources[1 - side][0];
  const auto [variable, lead] = offset_form(function, counted.counter);
  const auto phi = std::ranges::find(body.phis, variable, &Phi::result);
  if (phi == body.phis.end() || (function[counted.bound].computed && function[counted.bound].block == loop.header)) {
    return std::nullopt;
  }
  const auto [previous, step] = offset_form(function, phi->inputs[1]);
  counted.start = phi->inputs[0];
  counted.lead = lead;
  counted.step = static_cast<int32_t>(step);
  if (previous != variable || counted.step == 0 || std::abs(int64_t{counted.step}) > 1 << 20) return std::nullopt;

  Modifier relation = relation_of(*test);
  if (condition.invert) relation = opposite(relation, test->type());
  counted.relation = side == 0 ? relation : mirrored(relation);
  counted.type = counted.relation == Modifier::ne || is_signed(test->type()) ? Type::s32 : Type::u32;
  const Modifiers approaching = counted.step > 0 ? Modifiers{Modifier::ne, Modifier::lt, Modifier::le}
                                                 : Modifiers{Modifier::ne, Modifier::gt, Modifier::ge};
  return approaching.has(counted.relation) ? std::optional(counted) : std::nullopt;
}

std::optional<int64_t> trip_count(const Function& function, const CountedLoop& loop) {
  const auto start = number_in(function, loop.start);
  const auto bound = number_in(function, loop.bound);
  if (!start || !bound) return std::nullopt;
  const auto first = static_cast<int32_t>(*start + loop.lead);
  const auto last = static_cast<int32_t>(*bound);
  constexpr int32_t far_from_wrapping = 1 << 30;
  const int32_t lowest = loop.type == Type::u32 ? std::max(-loop.step, 0) : -far_from_wrapping;
  if (std::min(first, last) < lowest || std::max(first, last) > far_from_wrapping) return std::nullopt;
  const int64_t stride = std::abs(loop.step);
  int64_t distance = (int64_t{last} - first) * (loop.step > 0 ? 1 : -1);
  if (loop.relation == Modifier::le || loop.relation == Modifier::ge) ++distance;
  if (distance < 0 || (loop.relation == Modifier::ne && distance % stride != 0)) return std::nullopt;
  return (distance + stride - 1) / stride + 1;
}

// The sizes at which ptxas stops were found by bisection.
void choose_copies(const Function& function, CountedLoop& loop) {
  const Block& body = function.blocks[loop.body];
  const auto loads = [&](bool shared) {
    return std::ranges::count_if(body.nodes, [&](const Node* node) {
      return effect_of(*node) == Effect::load && node->has(Modifier::shared) == shared;
    });
  };
  const bool stays_rolled = std::ranges::any_of(body.nodes, [](const Node* node) {
    return node->opcode == Opcode::call || node->opcode == Opcode::syscall || has_slow_path(*node) ||
           node->opcode == Opcode::atom;
  });
  const int64_t size = estimate_issues(function, body);
  if (stays_rolled || size > 100) return;
  if (const std::optional<int64_t> trips = trip_count(function, loop)) {
    loop.whole = *trips * size <= (size <= 14 ? 1400 : 400);
    loop.copies = static_cast<uint32_t>(loop.whole ? *trips : std::min(*trips, 380 / size));
    for (uint32_t copies = loop.copies; copies > loop.copies * 2 / 3; --copies) {
      if (*trips % copies != 0) continue;
      loop.copies = copies;
      break;
    }
  } else if (size <= std::max<int64_t>(std::min<int64_t>(22 + 4 * loads(true), 56), loads(false) > 0 ? 50 : 0)) {
    loop.copies = 4;
  }
}

// Puts before the loop another with several copies of its body, and then perhaps a pair of copies. Each runs only
// if the tests between its copies would all pass. What is left falls to the original.
class Unroller : Builder {
 public:
  Unroller(Function& function, const CountedLoop& loop)
      : Builder(function), loop_(loop), body_(function.blocks[loop.body]), current_(loop.preheader) {
    const bool repeats_if_true = body_.successors[0] == loop.body;
    repeats_ = body_.end().sources[0].inverted(!repeats_if_true);
    exit_ = body_.successors[repeats_if_true ? 1 : 0];
    source = body_.end().source;
    function.blocks[current_].nodes.pop_back();
  }

  void run() {
    if (loop_.whole) {
      repeat_body(loop_.copies);
      return end_block(truth, exit_, exit_);
    }
    copy(latest_, add(loop_.start, number(loop_.lead - loop_.step)));
    add_stage(loop_.copies, true);
    if (loop_.copies > 2) add_stage(2, false);
    end_block(truth, loop_.body, loop_.body);
  }

 private:
  void add_stage(uint32_t copies, bool loops) {
    const Modifier before = loop_.step > 0 ? Modifier::lt : Modifier::gt;
    const Modifier relation = loop_.relation == Modifier::ne ? before : loop_.relation;
    const Arg limit = add(loop_.bound, number(-static_cast<uint64_t>(int64_t{loop_.step} * (copies - 1))));
    const Arg no_wrap = compare(before, loop_.type, limit, loop_.bound);
    const BlockId stage = function().add_block();
    const BlockId after = function().add_block();
    end_block(compute(Opcode::and_, Type::pred, {compare(relation, loop_.type, latest_, limit), no_wrap}).inverted(),
              after, stage);

    repeat_body(copies);
    copy(latest_, loop_.counter);
    if (loops) end_block(compare(relation, loop_.type, latest_, limit), stage, function().add_block());
    end_block(repeats_.inverted(), exit_, after);
  }

  void repeat_body(uint32_t copies) {
    for (uint32_t round = 0; round < copies; ++round) {
      for (const Node* node : std::span(body_.nodes).first(body_.nodes.size() - 1)) emit(*node).source = node->source;
    }
  }

  // What follows goes in the block that is not taken.
  void end_block(const Arg& condition, BlockId taken, BlockId otherwise) {
    emit({.opcode = Opcode::bra, .sources = {condition}});
    Block& block = function().blocks[std::exchange(current_, otherwise)];
    std::ranges::copy(take_nodes(), std::back_inserter(block.nodes));
    block.successors = {taken, otherwise};
  }

  const CountedLoop& loop_;
  const Block body_;
  BlockId current_;
  BlockId exit_ = 0;
  Arg repeats_;
  Value latest_ = function().fresh();  // The counter at the latest test, or one step before the first.
};

}  // namespace

void keep_collectives_rolled(Function& function) {
  const auto has_collective = [&](BlockId id) { return std::ranges::any_of(function.blocks[id].nodes, is_collective); };
  const Flow flow(function);
  for (const Loop& loop : flow.loops())
    function.blocks[loop.header].no_unroll |= std::ranges::any_of(loop.blocks, has_collective);
}

bool unroll(Function& function) {
  std::vector<CountedLoop> chosen;
  const Flow flow(function);
  for (const Loop& loop : flow.loops()) {
    const Block& body = function.blocks[loop.header];
    if (loop.blocks.size() > 1 || body.no_unroll || !body.conditional()) continue;
    std::optional<CountedLoop> counted = as_counted(function, loop, 0);
    if (!counted) counted = as_counted(function, loop, 1);
    if (counted) choose_copies(function, *counted);
    if (counted && counted->copies > 1) chosen.push_back(*counted);
  }
  if (chosen.empty()) return false;
  leave_ssa(function);
  for (const CountedLoop& loop : chosen) Unroller(function, loop).run();
  enter_ssa(function);
  return true;
}

}  // namespace warpsim::isa::passes
