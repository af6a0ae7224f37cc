// How memory instructions get from their address operands to the machine.
#pragma once

#include <optional>
#include <span>

#include "isa/definition.h"
#include "isa/machine.h"

namespace warpsim::isa {

// What decoding has worked out about an instruction's ADDR. It is kept in Op::detail.
struct AddressForm {
  enum Flag : uint8_t {
    generic = 1,
    narrow_base = 2,
    narrow_second = 4,
    varying_sum = 8,  // It is not a base of the space's width plus something that is the same in every lane.
    ordered = 16,     // It acquires or releases beyond the block.
  };

  Space space = Space::global;
  uint8_t variant = 0;  // A constant's bank, or which atomic it is.
  uint8_t flags = 0;
  uint8_t bytes = 0;

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  static AddressForm of(const Op& op) { return std::bit_cast<AddressForm>(op.detail); }
};

// Checks the ADDR that starts an instruction's sources, and stores its form in `op`.
void decode_address(const Instruction& instruction, Op& op, unsigned bytes, uint8_t variant = 0);

// Whether an operand may differ from lane to lane.
inline bool varies(const Operand& operand) {
  return operand.kind == Operand::Kind::reg && operand.index != Operand::hardwired;
}

// The space that the modifiers name; nothing for a generic access.
std::optional<Space> space_of(const Instruction& instruction);

// With the modifiers of space, ordering, scope and caching.
Modifiers with_access_modifiers(std::initializer_list<Modifier> others);

struct Request {
  Footprint::Kind kind = Footprint::Kind::load;
  Transfer transfer = nullptr;
  std::span<const Row> operands;
  Row* results = nullptr;
  // Its results cannot wait in registers. Where it would be deferred, it is retried instead.
  bool immediate = false;
};

// Each lane's address is high:low + displacement. Outside the global and generic spaces, only its low word counts.
struct Addresses {
  const Row* low = nullptr;
  const Row* high = nullptr;
  uint64_t displacement = 0;
  AddressForm form;
};

// These return false if the instruction is to be retried. The first takes the instruction's ADDR.
bool access(Registers& registers, const Op& op, LaneMask lanes, const Request& request);
bool access(Machine& machine, const Addresses& addresses, LaneMask lanes, const Request& request);

// Plain loads and stores of one size. The handlers load the first destination, or store the source after ADDR.
struct Moves {
  Transfer load = nullptr;
  Transfer store = nullptr;
  Handler load_handler = nullptr;
  Handler store_handler = nullptr;
};
// Null unless `bytes` is 1, 2, 4, 8 or 16. Loads of less than a word fill the rest with zeros or the sign.
Moves moves_of(unsigned bytes, bool extend_sign = false);

// The size and variant of the atomic whose operands are the sources from `first_operand` on, if there is such a one.
std::optional<AddressForm> decode_atomic(const Instruction& instruction, size_t first_operand);
Request atomic_request(const Registers& registers, const Op& op, size_t first_operand, std::array<Row, 8>& scratch);

// Registers that hold `bytes` a lane.
constexpr unsigned words_for(unsigned bytes) { return (bytes + 3) / 4; }

inline void do_nothing(Registers& /*registers*/, const Op& /*op*/, LaneMask /*lanes*/) {}

}  // namespace warpsim::isa
