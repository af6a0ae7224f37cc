// Where a line lives: in which L2 slice, and in which DRAM channel, bank and row.
#pragma once

#include <cstdint>
#include <memory>

#include "sim/config/policy.h"
#include "sim/memory/request.h"
#include "sim/memory/spread.h"

namespace warpsim::memory {

// Shared by all host threads, so it keeps no state.
class AddressHash {
 public:
  virtual ~AddressHash() = default;
  // No two numbers may have both the same bin and the same round.
  [[nodiscard]] virtual Placed place(uint64_t number, const Divisor& bins) const = 0;
};

inline const config::Choice address_hash{"l2.hash", config::Policies<AddressHash>::names,
                                         "How addresses are spread over slices, channels and banks."};

class AddressMap {
 public:
  struct L2Place {
    uint32_t group;  // The slices, one in each partition, that may hold the line.
    uint32_t home;   // The partition whose DRAM has it.
    uint64_t index;  // Numbers the group's lines.
  };
  struct DramPlace {
    uint32_t channel;
    uint32_t bank;
    uint32_t row;
  };

  explicit AddressMap(const config::Config& config);

  [[nodiscard]] uint32_t groups() const { return groups_.value(); }
  [[nodiscard]] uint32_t partitions() const { return partitions_.value(); }
  [[nodiscard]] uint32_t channels() const { return channels_.value(); }

  [[nodiscard]] L2Place in_l2(Line line) const;
  [[nodiscard]] DramPlace in_dram(Line line) const;

 private:
  [[nodiscard]] Placed hash(uint64_t number, const Divisor& bins) const;
  // Deals out runs of adjacent numbers. The round is a number's place among those of its bin.
  [[nodiscard]] Placed deal(uint64_t number, const Divisor& run, const Divisor& bins) const;

  std::unique_ptr<AddressHash> hash_;
  Divisor partitions_;
  Divisor groups_;
  Divisor channels_;
  Divisor banks_;
  Divisor page_lines_;
  Divisor slice_lines_;
  Divisor channel_lines_;
  Divisor row_lines_;
};

}  // namespace warpsim::memory
