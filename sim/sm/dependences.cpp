#include "sim/sm/dependences.h"

#include <algorithm>

#include "isa/lanes.h"

namespace warpsim::sm {
namespace {

using isa::Control;
using isa::Instruction;
using isa::Operand;

template <class Visit>
void for_each_register(const Operand& operand, Visit&& visit) {
  if (!(operand.is_register() || operand.is_predicate()) || operand.index == Operand::hardwired) return;
  for (uint32_t i = 0; i < operand.width; ++i) visit(std::pair(operand.kind, operand.index + i));
}

std::vector<Token> distinct(std::vector<Token> tokens) {
  std::ranges::sort(tokens);
  tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
  return tokens;
}

}  // namespace

Dependences::Dependences(const isa::Kernel& kernel, std::span<const TimedOp> costs, bool stall_counts_apply) {
  for (size_t pc = 0; pc < kernel.code.size(); ++pc) {
    const Instruction& instruction = kernel.code[pc];
    const bool variable = costs[pc].variable && instruction.cost.issues != 0;
    const bool counted = instruction.cost.control && instruction.cost.control->write_counter != Control::no_counter;
    const bool far = costs[pc].unit >= Unit::global_queue;
    if (stall_counts_apply && (!variable || (counted && !far))) continue;
    for (const Operand& destination : instruction.destinations) {
      for_each_register(destination, [&](auto name) {
        registers_.try_emplace(name, Tracked{static_cast<Token>(tokens())}).first->second.variable |= variable;
      });
    }
  }
}

template <class Visit>
void Dependences::for_each_tracked(const Operand& operand, Visit&& visit) const {
  for_each_register(operand, [&](auto name) {
    if (const auto found = registers_.find(name); found != registers_.end()) visit(found->second);
  });
}

std::vector<Token> Dependences::waits(std::span<const Instruction> bundle) const {
  std::vector<Token> tokens;
  const auto read = [&](const Tracked& tracked) { tokens.push_back(tracked.token); };
  const auto overwrite = [&](const Tracked& tracked) {
    if (tracked.variable) tokens.push_back(tracked.token);
  };
  for (const Instruction& instruction : bundle) {
    for_each_tracked(instruction.guard, read);
    for (const Operand& source : instruction.sources) for_each_tracked(source, read);
    for (const Operand& destination : instruction.destinations) for_each_tracked(destination, overwrite);
    if (!instruction.cost.control) continue;
    isa::for_each_bit(unsigned{instruction.cost.control->wait_mask},
                      [&](unsigned counter) { tokens.push_back(first_counter_token + counter); });
  }
  return distinct(std::move(tokens));
}

std::vector<Token> Dependences::results(std::span<const Instruction> bundle) const {
  std::vector<Token> tokens;
  for (const Instruction& instruction : bundle) {
    for (const Operand& destination : instruction.destinations) {
      // A helper's scratch register does not wait for the result of the instruction that it serves.
      const bool scratch =
          &instruction != &bundle.back() && std::ranges::any_of(bundle.back().sources, [&](const Operand& source) {
            return source.kind == destination.kind && destination.index - source.index < source.width;
          });
      if (!scratch) for_each_tracked(destination, [&](const Tracked& tracked) { tokens.push_back(tracked.token); });
    }
  }
  const auto& control = bundle.back().cost.control;
  if (control && control->write_counter != Control::no_counter) {
    tokens.push_back(first_counter_token + control->write_counter);
  }
  return distinct(std::move(tokens));
}

Token Dependences::sources(const Instruction& instruction) {
  const auto& control = instruction.cost.control;
  return control && control->read_counter != Control::no_counter ? first_counter_token + control->read_counter
                                                                 : unwatched;
}

}  // namespace warpsim::sm
