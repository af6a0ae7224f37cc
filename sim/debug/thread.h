// A thread as the debugger sees it: its registers, and every memory space through one kind of address.
// What cannot be read is a std::invalid_argument.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "sim/debug/macros.h"
#include "sim/debug/protocol.h"
#include "sim/exec/core.h"
#include "sim/session/element.h"

namespace warpsim::debug {

using session::Element;
using session::Number;

// The live ones, by address.
using Allocations = std::map<exec::Address, const exec::Allocation*>;

// A generic address, from one in a space. A constant's has its bank in the high word, and gets a window for that bank.
uint64_t generic_address(isa::Space space, uint64_t address);
isa::Space space_of(uint64_t generic);

WarpId id_of(const exec::Warp& warp);

struct Thread {
  const exec::Memory& memory;
  const Allocations& allocations;
  const Macros& macros;
  const exec::LaunchRequest& request;
  uint64_t launch = 0;
  uint64_t cycle = 0;
  const exec::Warp* resident = nullptr;  // Null once its launch has ended.
  unsigned lane = 0;

  [[nodiscard]] const isa::Kernel& kernel() const { return request.kernel->kernel; }
  [[nodiscard]] const exec::Warp& warp() const;
  [[nodiscard]] uint32_t number() const { return warp().index() * isa::warp_size + lane; }
  [[nodiscard]] isa::Dim3 position() const { return exec::position_in(request.block, number()); }
  // The lanes of its warp that are threads at all.
  [[nodiscard]] isa::LaneMask warp_lanes() const;
  [[nodiscard]] Thread in_lane(unsigned other) const;

  // What a load would give. Nothing while an atomic on it is on its way to L2.
  [[nodiscard]] std::optional<Number> load(uint64_t address, const Element& type) const;
  // Such as "shared+12" or "values+4096".
  [[nodiscard]] std::string name_of(uint64_t address) const;
};

// The registers that a kernel uses: for each kind and number, its row, or its place in isa::Registers::masks.
using RegisterMap = std::map<std::pair<isa::Operand::Kind, uint32_t>, uint32_t>;
RegisterMap registers_of(const exec::LoadedKernel& loaded);

}  // namespace warpsim::debug
