#include "isa/sass/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "isa/abi.h"
#include "isa/driver_functions.h"

namespace warpsim::isa::sass {

Layout::Layout(const Functions& functions, Kernel& kernel) : functions_(functions), kernel_(kernel) {
  place(kernel.signature.name);
}

uint32_t Layout::place(std::string_view name) {
  if (is_device_runtime(name)) throw std::invalid_argument("dynamic parallelism is not supported");
  const auto found = functions_.find(name);
  if (found == functions_.end()) throw std::invalid_argument(fmt::format("there is no function or label {}", name));
  const auto& [kept_name, function] = *found;
  const auto [entry, added] = addresses_.try_emplace(kept_name, end_);
  if (added) {
    placed_.push_back({kept_name, &function, end_, parse_listing(function.listing)});
    constexpr size_t function_alignment = 128;
    end_ += static_cast<uint32_t>(std::max(function.encoding.size(), function_alignment));
    for (const std::string_view external : function.externals) place(external);
  }
  return entry->second;
}

uint32_t Layout::address_of(std::string_view label, const PlacedFunction& from) {
  const auto found = from.listing.labels.find(label);
  return found == from.listing.labels.end() ? place(label) : from.address + found->second;
}

void Layout::place_callable_functions() {
  for (const auto& [name, function] : functions_) {
    if (function.pointer && !function.encoding.empty()) place(name);
  }
}

Operand Layout::reference(const PlacedFunction& from, uint32_t offset, bool high_word) {
  const auto found = from.function->references.find(offset);
  if (found == from.function->references.end()) throw std::invalid_argument("it has no relocation");
  const Reference& reference = found->second;
  const auto function = functions_.find(reference.symbol);
  if (function == functions_.end()) {
    return Operand::constant(abi::relocation_bank, relocation_slot(reference) + (high_word ? sizeof(uint32_t) : 0));
  }
  if (high_word) return Operand::immediate(0);
  // A place inside a function is a return address.
  if (reference.addend != 0) return Operand::immediate(place(reference.symbol) + reference.addend);
  const std::optional<uint32_t> pointer = function->second.pointer;
  if (!pointer) throw std::invalid_argument("dynamic parallelism, or any pointer to a kernel, is not supported");
  return Operand::immediate(*pointer);
}

// A variable's address is known only once it is loaded, so the code reads it from the relocation bank.
uint32_t Layout::relocation_slot(const Reference& reference) {
  const auto found = std::ranges::find_if(kernel_.relocations, [&](const Relocation& relocation) {
    return relocation.symbol == reference.symbol && relocation.addend == reference.addend && relocation.generic;
  });
  if (found != kernel_.relocations.end()) return static_cast<uint32_t>(found->offset);
  const size_t slot = kernel_.relocation_bank.size();
  kernel_.relocation_bank.resize(slot + sizeof(uint64_t));
  kernel_.relocations.push_back({.offset = slot, .symbol = std::string(reference.symbol), .addend = reference.addend});
  return static_cast<uint32_t>(slot);
}

}  // namespace warpsim::isa::sass
