// Which bits of a warp's registers have no defined value, and where that came from.
//
// What an instruction does to them is not written down a second time. It is run on copies of its sources, with the
// undefined bits filled in several ways, and the bits of its results that then differ are undefined.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/checks/code.h"
#include "sim/exec/observer.h"

namespace warpsim::checks {

struct Origin {
  // How sure it is that no correct program would store the value to global memory.
  enum class Doubt : uint8_t {
    padding,  // It may be a struct's padding, copied on its own.
    partial,  // It was loaded together with bytes that are set.
    none,
    calculated,  // Arithmetic has been done on it.
  };

  enum class Source : uint8_t {
    memory,
    variable,  // A register that nothing wrote.
    shuffle,   // A lane that took no part.
  };

  uint64_t address = 0;  // In memory.
  uint32_t pc = 0;
  isa::Space space = isa::Space::global;
  Source source = Source::memory;
  Doubt doubt = Doubt::none;
};

class Taints {
 public:
  struct Taint {
    isa::Row bits;  // Only in lanes(). A predicate has only the lowest.
    std::array<Origin, isa::warp_size> origins;
  };

  void reset(size_t registers);
  [[nodiscard]] bool may_concern(const Site& site) const { return (summary_ & site.registers) != 0; }
  [[nodiscard]] isa::LaneMask lanes(Register which) const { return summary_ != 0 ? lanes_[which] : 0; }
  [[nodiscard]] uint32_t bits(Register which, unsigned lane) const {
    return (lanes(which) >> lane & 1U) != 0 ? taints_[which]->bits.lane[lane] : 0;
  }
  [[nodiscard]] const Origin& origin(Register which, unsigned lane) const { return taints_[which]->origins[lane]; }

  void clear(Register which, isa::LaneMask lanes);
  // Makes more of a register's bits undefined.
  void add(Register which, unsigned lane, uint32_t bits, const Origin& origin);
  // Makes all of them undefined, in every lane.
  void fill(Register which, const Origin& origin);
  // For an instruction that only computes, before it does.
  void propagate(const exec::Execution& execution, const Code& code);

 private:
  size_t registers_ = 0;
  uint64_t summary_ = 0;  // Those with a lane in lanes_, by bit_of.
  std::vector<isa::LaneMask> lanes_;
  std::vector<std::unique_ptr<Taint>> taints_;
};

// The lanes of a shuffle whose source lane does not execute it.
isa::LaneMask shuffled_from_outside(const exec::Execution& execution, const Code& code);

}  // namespace warpsim::checks
