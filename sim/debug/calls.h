// Each thread's call stack, which the machine itself does not keep: a return address is just a register.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "sim/debug/moment.h"

namespace warpsim::debug {

// Machine code also uses a call to leave a long loop, by hopping over the branch back.
bool is_call(const isa::Kernel& kernel, uint32_t pc);

class Calls {
 public:
  // After each instruction.
  void note(const Moment& moment);
  void forget(const exec::Block& block);
  // The instructions that made the lane's calls, outermost first.
  [[nodiscard]] std::span<const uint32_t> of(const exec::Warp& warp, unsigned lane) const;

 private:
  std::map<const exec::Warp*, std::array<std::vector<uint32_t>, isa::warp_size>> stacks_;
};

}  // namespace warpsim::debug
