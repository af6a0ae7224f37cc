#include "sim/checks/history.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace warpsim::checks {
namespace {

using Pattern = isa::Footprint::Pattern;
using Words = std::array<uint32_t, 4>;

uint32_t hash(uint32_t word) { return word * 0x9e37'79b9'7f4a'7c15 >> 33U; }

uint32_t hash(const void* element, unsigned bits) {
  Words words{};
  std::memcpy(words.data(), element, size_t{1} << bits);
  uint32_t sum = 0;
  for (unsigned word = 0; word * sizeof(uint32_t) < 1U << bits; ++word) sum = hash(2 * sum + words[word]);
  return sum;
}

// Of the element that starts at `byte` of what a lane stores. Stores of unknown data agree if they are one instruction.
inline uint32_t value_of(const Touch& touch, unsigned lane, unsigned byte, unsigned bits) {
  if (touch.data == nullptr) return touch.stamp.pc();
  if (bits == 2) return hash(touch.data[byte / 4].lane[lane]);
  if (bits < 2) return hash(touch.data[byte / 4].lane[lane] >> byte % 4 * 8 & ~(UINT32_MAX << (8U << bits)));
  Words words{};
  for (unsigned word = 0; word * 4 < touch.footprint.bytes; ++word) words[word] = touch.data[word].lane[lane];
  return hash(reinterpret_cast<const std::byte*>(words.data()) + byte, bits);
}

// Whether two accesses that are not ordered make a race.
bool clash(const Stamp& a, const Stamp& b) {
  if (!a.writes() && !b.writes()) return false;
  if (a.is(Strength::plain) || b.is(Strength::plain)) return true;
  if (a.block != b.block && (a.is(Strength::block) || b.is(Strength::block))) return true;
  if (a.strength() != b.strength()) return false;
  return a.is(Strength::update) || a.is(Strength::lockstep);
}

// The more unlike two stamps are, the likelier it is that one of them races with whatever comes next.
unsigned unlikeness(const Stamp& a, const Stamp& b) {
  if (!a.is_like(b)) return 3;
  if (a.block != b.block) return 2;
  return a.warp() != b.warp() ? 1 : 0;
}

}  // namespace

History::History(std::span<const std::byte> region, size_t most_listed)
    : memory_(region.data()),
      size_(region.size()),
      part_bits_(std::bit_width((std::max<uint64_t>(size_, 1) - 1) / 64)),
      most_listed_(most_listed) {}

void History::settle(uint32_t time) {
  floor_ = time;
  written_parts_ = listed_parts_ = 0;
  listed_.clear();
  listed_rows_.clear();
}

void History::list(const Touch& touch, uint64_t parts) {
  listed_parts_ |= parts;
  listed_.push_back({touch.footprint, touch.offset, parts, touch.stamp, static_cast<uint32_t>(listed_rows_.size())});
  if (touch.footprint.pattern == Pattern::scattered) listed_rows_.push_back(*touch.footprint.offsets);
}

isa::Footprint History::footprint_of(const Listed& read) const {
  isa::Footprint footprint = read.footprint;
  footprint.offsets = listed_rows_.data() + read.row;
  return footprint;
}

void History::for_each_stamp(uint64_t offset, uint64_t bytes, const Visitor& visit) const {
  const uint64_t parts = parts_of(offset, bytes);
  const uint64_t end = offset + bytes;
  for (size_t index = 0; (parts & listed_parts_) != 0 && index < listed_.size(); ++index) {
    const Listed& read = listed_[index];
    if (read.offset >= end || read.offset + read.footprint.extent() <= offset) continue;
    const isa::Footprint footprint = footprint_of(read);
    isa::for_each_bit(footprint.lanes, [&](unsigned lane) {
      const uint64_t start = read.offset + footprint.offset(lane);
      if (start < end && start + footprint.bytes > offset) visit(read.stamp.of_lane(lane), start);
    });
  }
  if ((parts & written_parts_) == 0) return;
  for (uint64_t element = offset >> element_bits_; element << element_bits_ < end; ++element) {
    const Line& line = table_->lines[element / line_elements];
    const unsigned i = element % line_elements;
    const auto offer = [&](const Stamp& stamp) {
      if (is_live(stamp)) visit(stamp, element << element_bits_);
    };
    if (!is_spelt_out(line)) {
      offer(line.write.of_lane(i));
      offer(line.read.of_lane(i));
      continue;
    }
    if (line.writes != nullptr) offer((*line.writes)[i].stamp);
    if (line.others != nullptr) std::ranges::for_each((*line.others)[i], offer);
  }
}

// Nothing had written these parts when they were read, so there is nothing to check.
void History::enter_listed(uint64_t parts) {
  listed_parts_ = 0;
  std::erase_if(listed_, [&](const Listed& read) {
    if ((read.parts & parts) == 0) {
      listed_parts_ |= read.parts;
      return false;
    }
    const isa::Footprint footprint = footprint_of(read);
    const Touch touch{footprint, read.offset, read.stamp};
    fit_elements(footprint.bytes);
    if (Line* const line = whole_line(touch); line != nullptr && !is_live(line->read)) {
      line->read = read.stamp;
    } else {
      for_each_element(touch, [&](Line& each, uint64_t element, unsigned lane, unsigned /*byte*/) {
        keep(others_of(each)[element % line_elements], touch.stamp.of_lane(lane), nullptr);
      });
    }
    return true;
  });
  if (listed_.empty()) listed_rows_.clear();
}

void History::check(const Touch& touch, uint64_t parts, const Order& order, const Report& report) {
  if (written_parts_ == 0) choose_elements(touch);
  fit_elements(touch.footprint.bytes);
  if (touch.stamp.writes()) {
    written_parts_ |= parts;
    if ((parts & listed_parts_) != 0) enter_listed(parts);
  }
  if (Line* const line = whole_line(touch); line != nullptr && add_whole(*line, touch, order)) return;
  const bool is_plain_write = touch.stamp.writes() && touch.stamp.is(Strength::plain);
  is_plain_write ? check_write(touch, order, report) : check_other(touch, order, report);
}

void History::choose_elements(const Touch& touch) {
  first_write_ = touch.stamp.pc();
  element_bits_ =
      element_bits_by_first_write_.try_emplace(first_write_, std::countr_zero(touch.footprint.bytes)).first->second;
  table_ = &tables_.at(element_bits_);
  if (table_->lines.size() == 0) table_->lines = Zeroed<Line>((size_ >> element_bits_) / line_elements + 1);
}

// Splits the elements, if they are larger than this.
void History::fit_elements(unsigned bytes) {
  const unsigned bits = std::countr_zero(bytes);
  if (bits >= element_bits_) [[likely]]
    return;
  for (Line& line : table_->lines.all()) {
    if (!is_spelt_out(line) && (is_live(line.write) || is_live(line.read))) spell_out(line);
  }
  const unsigned shift = std::exchange(element_bits_, bits) - bits;
  element_bits_by_first_write_[first_write_] = bits;
  const Table old_table = std::exchange(*table_, {});
  table_ = &(tables_.at(bits) = {Zeroed<Line>((size_ >> bits) / line_elements + 1)});
  for (size_t index = 0; index < table_->lines.size(); ++index) {
    const Line& old = old_table.lines[index >> shift];
    if (!is_spelt_out(old)) continue;
    Line& line = table_->lines[index];
    line.spelt_out_in = floor_;
    for (unsigned i = 0; i < line_elements; ++i) {
      const uint64_t element = index * line_elements + i;
      const size_t was = (element >> shift) % line_elements;
      if (old.others != nullptr) others_of(line)[i] = (*old.others)[was];
      if (old.writes == nullptr || !is_live((*old.writes)[was].stamp)) continue;
      Write& write = writes_of(line)[i] = (*old.writes)[was];
      write.word = (write.word & Write::agreed_bit) | hash(memory_ + (element << bits), bits);
    }
  }
}

// The line whose elements are those of the lanes, in order, if there is one and it is not spelt out.
History::Line* History::whole_line(const Touch& touch) {
  const isa::Footprint& footprint = touch.footprint;
  const uint64_t element = touch.offset >> element_bits_;
  if (footprint.pattern != Pattern::unit || footprint.lanes != isa::all_lanes ||
      footprint.bytes != 1U << element_bits_ || element % line_elements != 0) {
    return nullptr;
  }
  Line& line = table_->lines[element / line_elements];
  return is_spelt_out(line) ? nullptr : &line;
}

// False if the elements have to be taken one by one.
bool History::add_whole(Line& line, const Touch& touch, const Order& order) const {
  const Stamp& stamp = touch.stamp;
  const auto is_behind = [&](const Stamp& earlier) {
    return !is_live(earlier) || (earlier.block == stamp.block && earlier.thread() == stamp.thread()) ||
           order.precedes_warp(earlier, stamp.warp());
  };
  if (!stamp.is(Strength::plain) || !is_behind(line.write) || !is_behind(line.read)) return false;
  if (!stamp.writes()) {
    line.read = stamp;
    return true;
  }
  if (touch.deferred) return false;  // Spelling the line out takes its values from memory.
  line.write = stamp;
  line.read = {};
  return true;
}

// Calls `visit(line, element, lane, byte of the lane's access)`.
template <class Visit>
[[gnu::always_inline]] inline void History::for_each_element(const Touch& touch, Visit visit) {
  const isa::Footprint footprint = touch.footprint;
  const unsigned bits = element_bits_;
  isa::LaneMask lanes = footprint.lanes;
  // Two lanes stand for all that read one place, as Others would keep no more.
  if (footprint.pattern == Pattern::uniform && !touch.stamp.writes()) lanes = (lanes & -lanes) | std::bit_floor(lanes);
  const bool scattered = footprint.pattern == Pattern::scattered;
  const uint64_t stride = footprint.pattern == Pattern::unit ? footprint.bytes : 0;
  const uint64_t base = touch.offset - isa::first_lane(lanes) * stride;
  Line* const lines = &table_->lines[0];
  for (unsigned byte = 0; byte < footprint.bytes; byte += 1U << bits) {
    for (isa::LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
      const unsigned lane = isa::first_lane(rest);
      const uint64_t element = (base + byte + (scattered ? footprint.offsets->lane[lane] : lane * stride)) >> bits;
      Line& line = lines[element / line_elements];
      if (!is_spelt_out(line)) [[unlikely]]
        spell_out(line);
      visit(line, element, lane, byte);
    }
  }
}

[[gnu::noinline]] void History::spell_out(Line& line) {
  line.spelt_out_in = floor_;
  const std::byte* const values = memory_ + ((&line - &table_->lines[0]) * size_t{line_elements} << element_bits_);
  for (unsigned i = 0; is_live(line.write) && i < line_elements; ++i)
    writes_of(line)[i] = {line.write.of_lane(i), hash(values + (size_t{i} << element_bits_), element_bits_)};
  for (unsigned i = 0; is_live(line.read) && i < line_elements; ++i) others_of(line)[i][0] = line.read.of_lane(i);
}

inline std::array<History::Write, History::line_elements>& History::writes_of(Line& line) {
  if (line.writes == nullptr) [[unlikely]]
    line.writes = table_->writes.take();
  return *line.writes;
}

inline std::array<History::Others, History::line_elements>& History::others_of(Line& line) {
  if (line.others == nullptr) [[unlikely]]
    line.others = table_->others.take();
  return *line.others;
}

// Threads that store the same value do not race with one another, nor with the reads that come between them.
[[gnu::flatten]] void History::check_write(const Touch touch, const Order& order, const Report& report) {
  for_each_element(touch, [&](Line& line, uint64_t element, unsigned lane, unsigned byte) {
    const Stamp stamp = touch.stamp.of_lane(lane);
    const auto is_rival = [&](const Stamp& earlier) {
      return is_live(earlier) && !order.precedes(earlier, stamp.thread());
    };
    const uint32_t value = value_of(touch, lane, byte, element_bits_);
    Write& write = writes_of(line)[element % line_elements];
    const bool contested = is_rival(write.stamp);
    const bool agreed = write.value() == value &&
                        (contested || (write.agreed() && is_live(write.stamp) && write.stamp.time == stamp.time));
    if (contested && !agreed) report({write.stamp, stamp, element << element_bits_});
    write = {stamp, value | (agreed ? Write::agreed_bit : 0)};
    if (line.others == nullptr) return;
    for (Stamp& other : (*line.others)[element % line_elements]) {
      if (!is_live(other) || (agreed && !other.writes())) continue;
      if (is_rival(other)) report({other, stamp, element << element_bits_});
      other.time = 0;
    }
  });
}

[[gnu::flatten]] void History::check_other(const Touch touch, const Order& order, const Report& report) {
  for_each_element(touch, [&](Line& line, uint64_t element, unsigned lane, unsigned /*byte*/) {
    const Stamp stamp = touch.stamp.of_lane(lane);
    if (line.writes != nullptr) {
      const Write& write = (*line.writes)[element % line_elements];
      if (is_live(write.stamp) && !order.precedes(write.stamp, stamp.thread()))
        report({write.stamp, stamp, element << element_bits_, write.agreed()});
    }
    Others& others = others_of(line)[element % line_elements];
    for (const Stamp& other : others) {
      if (is_live(other) && clash(other, stamp) && !order.precedes(other, stamp.thread()))
        report({other, stamp, element << element_bits_});
    }
    keep(others, stamp, &order);
  });
}

// A stamp takes the place of one of its own kind that it comes after, since that can no longer race alone.
[[gnu::always_inline]] inline void History::keep(Others& others, Stamp stamp, const Order* order) const {
  const auto is_spent = [&](const Stamp& other) {
    if (!is_live(other)) return true;
    if (other.block != stamp.block || !other.is_like(stamp)) return false;
    return other.thread() == stamp.thread() || (order != nullptr && order->precedes_warp(other, stamp.warp()));
  };
  const bool in_second =
      !is_spent(others[0]) && (is_spent(others[1]) || unlikeness(others[0], stamp) >= unlikeness(others[0], others[1]));
  others[in_second ? 1 : 0] = stamp;
}

}  // namespace warpsim::checks
