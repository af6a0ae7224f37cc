// Who has touched each element of an allocation, or of a block's shared memory, and the test for a race against that.
//
// Three things keep it cheap. Reads of a part that nobody has written are only listed, in case somebody does. An
// element is as large as the accesses allow. And 32 elements that a warp touched in one go share a stamp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "isa/machine.h"
#include "sim/checks/order.h"
#include "sim/checks/zeroed.h"

namespace warpsim::checks {

// One warp's access.
struct Touch {
  const isa::Footprint& footprint;
  uint64_t offset;                 // Of its lowest byte, in the region.
  Stamp stamp;                     // Lane 0's.
  const isa::Row* data = nullptr;  // What it stores, if that is known.
  bool deferred = false;           // Memory does not show it at once.
};

struct Conflict {
  Stamp earlier;
  Stamp later;
  uint64_t offset = 0;
  bool agreed = false;  // `earlier` is one of several stores of the same value.
};

class History {
 public:
  using Report = std::function<void(const Conflict&)>;

  // Only the first `most_listed` reads of parts that are not yet written are remembered.
  History(std::span<const std::byte> region, size_t most_listed);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  // `order` is that of the toucher's block.
  void add(const Touch& touch, const Order& order, const Report& report) {
    const uint64_t parts = parts_of(touch.offset, touch.footprint.extent());
    if (touch.stamp.writes() || (parts & written_parts_) != 0) return check(touch, parts, order, report);
    if (listed_.size() < most_listed_) list(touch, parts);
  }
  // Visits each access that is remembered of these bytes, with its offset.
  using Visitor = std::function<void(const Stamp&, uint64_t offset)>;
  void for_each_stamp(uint64_t offset, uint64_t bytes, const Visitor& visit) const;
  // For shared memory: nothing before this time can race with what is to come.
  void settle(uint32_t time);
  void move_to(const std::byte* memory) { memory_ = memory; }

 private:
  static constexpr unsigned line_elements = isa::warp_size;

  struct Write {
    static constexpr uint32_t agreed_bit = 1U << 31U;

    Stamp stamp;
    uint32_t word = 0;

    [[nodiscard]] uint32_t value() const { return word & ~agreed_bit; }  // Hashed.
    [[nodiscard]] bool agreed() const { return (word & agreed_bit) != 0; }
  };
  // Reads, and atomic or volatile writes, since the last plain write: two that are as unlike as may be.
  using Others = std::array<Stamp, 2>;

  // Until it is spelt out, element i was touched by lane i of each stamp's warp.
  struct Line {
    Stamp write;
    Stamp read;
    uint32_t spelt_out_in;  // The floor at the time, so that it lapses with its stamps.
    std::array<Write, line_elements>* writes;
    std::array<Others, line_elements>* others;
  };

  // For one size of element.
  struct Table {
    Zeroed<Line> lines;
    Pool<std::array<Write, line_elements>> writes;
    Pool<std::array<Others, line_elements>> others;
  };

  struct Listed {
    isa::Footprint footprint;
    uint64_t offset;
    uint64_t parts;
    Stamp stamp;
    uint32_t row;  // In listed_rows_, if scattered.
  };

  // The region has 64 parts; these are a bit each.
  [[nodiscard]] uint64_t parts_of(uint64_t offset, uint64_t bytes) const {
    return (2ULL << ((offset + bytes - 1) >> part_bits_)) - (1ULL << (offset >> part_bits_));
  }
  [[nodiscard]] bool is_live(const Stamp& stamp) const { return stamp.time >= floor_; }
  [[nodiscard]] bool is_spelt_out(const Line& line) const { return line.spelt_out_in == floor_; }

  void list(const Touch& touch, uint64_t parts);
  [[nodiscard]] isa::Footprint footprint_of(const Listed& read) const;
  void enter_listed(uint64_t parts);
  void check(const Touch& touch, uint64_t parts, const Order& order, const Report& report);
  void choose_elements(const Touch& touch);
  void fit_elements(unsigned bytes);
  Line* whole_line(const Touch& touch);
  bool add_whole(Line& line, const Touch& touch, const Order& order) const;
  template <class Visit>
  void for_each_element(const Touch& touch, Visit visit);
  void spell_out(Line& line);
  std::array<Write, line_elements>& writes_of(Line& line);
  std::array<Others, line_elements>& others_of(Line& line);
  void check_write(Touch touch, const Order& order, const Report& report);
  void check_other(Touch touch, const Order& order, const Report& report);
  void keep(Others& others, Stamp stamp, const Order* order) const;

  const std::byte* memory_;
  uint64_t size_;
  uint32_t floor_ = 1;  // Stamps with an earlier time are void.

  unsigned part_bits_;
  uint64_t written_parts_ = 0;
  uint64_t listed_parts_ = 0;
  size_t most_listed_;
  std::vector<Listed> listed_;
  std::vector<isa::Row> listed_rows_;

  // Kernels use shared memory in different ways between different barriers, which are told apart by their first write.
  std::map<uint32_t, unsigned> element_bits_by_first_write_;
  uint32_t first_write_ = 0;
  unsigned element_bits_ = 0;
  std::array<Table, 5> tables_;  // By element_bits_.
  Table* table_ = nullptr;
};

}  // namespace warpsim::checks
