#include "sim/debug/thread.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "isa/abi.h"

namespace warpsim::debug {
namespace {

// Kernels have no such windows. They lie next to those that they do have.
constexpr uint64_t first_constant_window = isa::local_window_high + 1;
constexpr uint64_t constant_windows = isa::abi::relocation_bank + 1;

std::optional<std::byte> byte_at(const Thread& thread, uint64_t address) {
  const isa::Space space = space_of(address);
  if (space == isa::Space::constant) {
    const uint64_t number = (address >> 32U) - first_constant_window;
    const std::span<const std::byte> bank = thread.warp().block().launch().bank(number);
    if (static_cast<uint32_t>(address) < bank.size()) return bank[static_cast<uint32_t>(address)];
    throw std::invalid_argument(fmt::format("constant bank {} has only {} bytes", number, bank.size()));
  }
  if (space == isa::Space::global) {
    const std::span<const std::byte> bytes = thread.memory.bytes(address, 1);
    if (bytes.empty()) {
      throw std::invalid_argument(fmt::format("there is no memory at {:#x}{}", address,
                                              address < UINT32_MAX ? "; for an address in shared or local memory, "
                                                                     "cast it, as in (shared int*)$r2"
                                                                   : "; `info memory` lists the allocations"));
    }
    if (thread.resident == nullptr) return bytes.front();
  }
  try {
    return thread.warp().peek_through_log(address, thread.lane);
  } catch (const isa::Violation&) {
    throw std::invalid_argument(fmt::format("there is no memory at {}", thread.name_of(address)));
  }
}

}  // namespace

uint64_t generic_address(isa::Space space, uint64_t address) {
  if (space == isa::Space::shared) return uint64_t{isa::shared_window_high} << 32U | static_cast<uint32_t>(address);
  if (space == isa::Space::local) return uint64_t{isa::local_window_high} << 32U | static_cast<uint32_t>(address);
  return space == isa::Space::constant ? address + (first_constant_window << 32U) : address;
}

isa::Space space_of(uint64_t generic) {
  const uint64_t window = generic >> 32U;
  if (window == isa::shared_window_high) return isa::Space::shared;
  if (window == isa::local_window_high) return isa::Space::local;
  return window - first_constant_window < constant_windows ? isa::Space::constant : isa::Space::global;
}

WarpId id_of(const exec::Warp& warp) {
  return {warp.block().launch().grid_id() - 1, warp.block().index(), warp.index()};
}

const exec::Warp& Thread::warp() const {
  if (resident == nullptr)
    throw std::invalid_argument("the launch has ended, and only global memory is left; `reverse-stepi` goes back");
  return *resident;
}

isa::LaneMask Thread::warp_lanes() const {
  const uint64_t threads = request.block.count() - uint64_t{warp().index()} * isa::warp_size;
  return threads >= isa::warp_size ? isa::all_lanes : (1U << threads) - 1;
}

Thread Thread::in_lane(unsigned other) const {
  Thread neighbour = *this;
  neighbour.lane = other;
  return neighbour;
}

std::optional<Number> Thread::load(uint64_t address, const Element& type) const {
  std::array<std::byte, sizeof(uint64_t)> bytes{};
  for (uint32_t i = 0; i < type.bytes; ++i) {
    const std::optional<std::byte> byte = byte_at(*this, address + i);
    if (!byte) return std::nullopt;
    bytes[i] = *byte;
  }
  return type.load(bytes.data());
}

std::string Thread::name_of(uint64_t address) const {
  const int64_t offset = static_cast<int32_t>(address);
  switch (space_of(address)) {
    case isa::Space::shared:
      return fmt::format("shared{:+}", offset - isa::abi::shared_start);
    case isa::Space::local:
      return fmt::format("local{:+}", offset);
    case isa::Space::constant:
      return fmt::format("c[{}][{:#x}]", (address >> 32U) - first_constant_window, offset);
    default:
      const exec::Allocation* const allocation = memory.find(address);
      if (allocation == nullptr || allocation->name.empty()) return fmt::format("{:#x}", address);
      return fmt::format("{}+{}", exec::demangled(allocation->name), address - allocation->address);
  }
}

RegisterMap registers_of(const exec::LoadedKernel& loaded) {
  RegisterMap places;
  for (const isa::Op& op : loaded.decoded.ops) {
    const auto note = [&](const std::vector<isa::Operand>& operands, const auto& slots) {
      for (size_t i = 0; i < operands.size(); ++i) {
        const isa::Operand& operand = operands[i];
        if (operand.kind > isa::Operand::Kind::barrier || operand.index == isa::Operand::hardwired) continue;
        for (uint32_t word = 0; word < (operand.is_register() ? operand.width : 1U); ++word)
          places[{operand.kind, operand.index + word}] = slots[i].index + word;
      }
    };
    note(op.instruction->destinations, op.destinations);
    note(op.instruction->sources, op.sources);
    note({op.instruction->guard}, &op.guard);
  }
  return places;
}

}  // namespace warpsim::debug
