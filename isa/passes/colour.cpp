// Giving variables registers: the widest first, each the lowest that is free, in the bank that conflicts least.
#include <algorithm>
#include <map>
#include <stdexcept>
#include <tuple>

#include "isa/abi.h"
#include "isa/passes/registers.h"

namespace warpsim::isa::passes {
namespace {

// The positions at which one register is taken.
class Timeline {
 public:
  [[nodiscard]] bool is_free(const Range& range) const {
    return std::ranges::all_of(range, [&](const Segment& segment) {
      for (uint32_t word = segment.start / 64; word < bits_.size() && word * 64 < segment.end; ++word) {
        if ((bits_[word] & part(segment, word)) != 0) return false;
      }
      return true;
    });
  }

  void take(const Range& range) {
    for (const Segment& segment : range) {
      bits_.resize(std::max<size_t>(bits_.size(), segment.end / 64 + 1));
      for (uint32_t word = segment.start / 64; word * 64 < segment.end; ++word) bits_[word] |= part(segment, word);
    }
  }

 private:
  static uint64_t part(const Segment& segment, uint32_t word) {
    const uint32_t first = word * 64;
    const uint64_t from_start = ~uint64_t{0} << (segment.start > first ? segment.start - first : 0);
    return segment.end >= first + 64 ? from_start : from_start & ~(~uint64_t{0} << (segment.end - first));
  }

  std::vector<uint64_t> bits_;
};

class Colourer {
 public:
  Colourer(Function& function, const Variables& variables, uint32_t budget)
      : function_(function),
        variables_(variables),
        budget_(budget),
        liveness_(function),
        neighbours_(variables.all().size()),
        partners_(variables.all().size()) {}

  std::optional<uint32_t> run(const Flow& flow) {
    for (BlockId id = 0; id < function_.blocks.size(); ++id) {
      for (const Node* node : function_.blocks[id].nodes) note_preferences(*node, flow.frequency(id));
    }
    std::vector<Timeline>& registers = files_[Operand::Kind::reg];
    registers.resize(abi::stack_pointer + 1);
    registers[abi::stack_pointer].take({{0, liveness_.length}});
    for (const uint32_t number : order()) assign(number);
    const size_t predicates = std::max(files_[Operand::Kind::pred].size(), files_[Operand::Kind::uniform_pred].size());
    if (predicates > predicate_count) return std::nullopt;
    return static_cast<uint32_t>(registers.size());
  }

 private:
  struct Neighbour {
    Value value;  // Read by the same node.
    float frequency;
  };

  [[nodiscard]] bool in_bank(const Arg& arg) const {
    return arg.width == 1 && function_[arg[0]].computed && function_[arg[0]].kind == Operand::Kind::reg;
  }

  void note_preferences(const Node& node, float frequency) {
    if (node.is_copy() && in_bank(node.result()) && in_bank(node.sources[0])) {
      partners_[variables_.number_of(node.result()[0])].push_back(node.sources[0][0]);
      partners_[variables_.number_of(node.sources[0][0])].push_back(node.result()[0]);
    }
    if (node.opcode >= Opcode::p2r) return;
    for (const Arg& mine : node.sources) {
      for (const Arg& other : node.sources) {
        if (mine[0] == other[0] || !in_bank(mine) || !in_bank(other)) continue;
        neighbours_[variables_.number_of(mine[0])].push_back({other[0], frequency});
      }
    }
  }

  std::vector<uint32_t> order() {
    std::vector<uint32_t> numbers;
    std::vector<uint32_t> starts(variables_.all().size(), liveness_.length);
    for (uint32_t number = 0; number < starts.size(); ++number) {
      const Variable& variable = variables_.all()[number];
      for (Value value = variable.first; value < variable.first + variable.width; ++value) {
        const Range& range = liveness_.ranges[value];
        if (!range.empty()) starts[number] = std::min(starts[number], range.front().start);
        function_[value].index = Operand::hardwired;
      }
      if (starts[number] < liveness_.length) numbers.push_back(number);
    }
    std::ranges::stable_sort(numbers, {}, [&](uint32_t number) {
      const Variable& variable = variables_.all()[number];
      return std::tuple(!variable.pinned, -static_cast<int>(variable.width), starts[number]);
    });
    return numbers;
  }

  void assign(uint32_t number) {
    const Variable& variable = variables_.all()[number];
    std::vector<Timeline>& file = files_[function_[variable.first].kind];
    const uint32_t place = variable.pinned ? *variable.pinned : choose(number, file);
    file.resize(std::max<size_t>(file.size(), place + variable.width));
    for (uint32_t word = 0; word < variable.width; ++word) {
      file[place + word].take(liveness_.ranges[variable.first + word]);
      function_[variable.first + word].index = place + word;
    }
  }

  [[nodiscard]] uint32_t choose(uint32_t number, const std::vector<Timeline>& file) const {
    const Variable& variable = variables_.all()[number];
    const std::span<const Range> ranges(&liveness_.ranges[variable.first], variable.width);
    const auto fits = [&](uint32_t place) {
      for (uint32_t word = 0; word < variable.width && place + word < file.size(); ++word) {
        if (!file[place + word].is_free(ranges[word])) return false;
      }
      return true;
    };
    const bool survives_call = function_[variable.first].kind == Operand::Kind::reg &&
                               std::ranges::any_of(ranges, [&](const Range& r) { return liveness_.crosses_call(r); });
    const uint32_t lowest = survives_call ? function_.below.registers : 0;
    for (const Value partner : partners_[number]) {
      const uint32_t place = function_[partner].index;
      if (variable.width == 1 && place != Operand::hardwired && place >= lowest && fits(place)) return place;
    }

    auto place = static_cast<uint32_t>(align_up(lowest, variable.alignment()));
    while (!fits(place)) place += variable.alignment();
    if (variable.width > 1 || !bank_is_busier(number, place)) return place;
    const size_t ceiling = std::max<size_t>(file.size(), std::min(budget_, place + 4));
    for (uint32_t other = place + 1; other < ceiling; other += 2) {
      if (fits(other)) return other;
    }
    return place;
  }

  // There are two banks, of the even and the odd registers.
  [[nodiscard]] bool bank_is_busier(uint32_t number, uint32_t place) const {
    float excess = 0;
    for (const auto& [value, frequency] : neighbours_[number]) {
      const uint32_t other = function_[value].index;
      if (other != Operand::hardwired) excess += (other ^ place) % 2 == 0 ? frequency : -frequency;
    }
    return excess > 0;
  }

  Function& function_;
  const Variables& variables_;
  uint32_t budget_;
  const Liveness liveness_;
  std::vector<std::vector<Neighbour>> neighbours_;  // By variable.
  std::vector<std::vector<Value>> partners_;        // By variable: those that it is copied to or from.
  std::map<Operand::Kind, std::vector<Timeline>> files_;
};

}  // namespace

std::optional<uint32_t> colour(Function& function, const Flow& flow, const Variables& variables, uint32_t budget) {
  return Colourer(function, variables, budget).run(flow);
}

uint32_t allocate_registers(Function& function, uint32_t budget, uint32_t limit) {
  const Flow flow(function);
  Variables variables = coalesce(function, flow);
  for (int predicates = predicate_count - 2; predicates >= 0; predicates -= 2) {
    spill_predicates(function, flow, variables, predicates);
    spill_registers(function, flow, variables, limit - 1);  // One is the stack pointer.
    if (const auto count = colour(function, flow, variables, budget)) return *count;
  }
  throw std::logic_error("spilling every predicate left too many");
}

}  // namespace warpsim::isa::passes
