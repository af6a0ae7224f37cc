#include "sim/checks/history.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace warpsim::checks {
namespace {

using Pattern = isa::Footprint::Pattern;
using Words = std::array<uint32_t, 4>;

uint32_t hash(const void* element, unsigned bits) {
  Words words{};
  if (bits == 2) [[likely]] {
    std::memcpy(words.data(), element, sizeof(uint32_t));
  } else {
    std::memcpy(words.data(), element, size_t{1} << bits);
  }
  uint64_t sum = 0;
  for (unsigned word = 0; word * sizeof(uint32_t) < 1U << bits; ++word)
    sum = (sum + words[word]) * 0x9e37'79b9'7f4a'7c15;
  return sum >> 33U;
}

// Of the element that starts at `byte` of what a lane stores. Stores of unknown data agree if they are one instruction.
uint32_t value_of(const Touch& touch, unsigned lane, unsigned byte, unsigned bits) {
  if (touch.data == nullptr) return touch.stamp.pc;
  if (bits == 2) return hash(&touch.data[byte / 4].lane[lane], 2);
  Words words{};
  for (unsigned word = 0; word * 4 < touch.footprint.bytes; ++word) words[word] = touch.data[word].lane[lane];
  return hash(reinterpret_cast<const std::byte*>(words.data()) + byte, bits);
}

Stamp of_lane(Stamp stamp, unsigned lane) {
  stamp.thread += lane;
  return stamp;
}

// Whether two accesses that are not ordered make a race.
bool clash(const Stamp& a, const Stamp& b) {
  if ((a.writes | b.writes) == 0) return false;
  if (a.is(Strength::plain) || b.is(Strength::plain)) return true;
  if (a.block != b.block && (a.is(Strength::block) || b.is(Strength::block))) return true;
  if (a.strength != b.strength) return false;
  return a.is(Strength::update) || (a.is(Strength::lockstep) && a.warp() == b.warp());
}

// The more unlike two stamps are, the likelier it is that one of them races with whatever comes next.
unsigned unlikeness(const Stamp& a, const Stamp& b) {
  if (a.writes != b.writes || a.strength != b.strength) return 3;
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

// Nothing had written these parts when they were read, so there is nothing to check.
void History::enter_listed(uint64_t parts) {
  listed_parts_ = 0;
  std::erase_if(listed_, [&](const Listed& read) {
    if ((read.parts & parts) == 0) {
      listed_parts_ |= read.parts;
      return false;
    }
    isa::Footprint footprint = read.footprint;
    footprint.offsets = listed_rows_.data() + read.row;
    const Touch touch{footprint, read.offset, read.stamp};
    fit_elements(footprint.bytes);
    if (Line* const line = whole_line(touch); line != nullptr && !is_live(line->read)) {
      line->read = read.stamp;
    } else {
      for_each_element(touch, [&](Line& each, uint64_t element, unsigned lane, unsigned /*byte*/) {
        keep(others_of(each)[element % line_elements], of_lane(read.stamp, lane), nullptr);
      });
    }
    return true;
  });
  if (listed_.empty()) listed_rows_.clear();
}

void History::check(const Touch& touch, uint64_t parts, const Order& order, const Report& report) {
  fit_elements(touch.footprint.bytes);
  if (touch.stamp.writes != 0) {
    written_parts_ |= parts;
    if ((parts & listed_parts_) != 0) enter_listed(parts);
  }
  if (Line* const line = whole_line(touch); line != nullptr && add_whole(*line, touch, order)) return;
  const bool is_plain_write = touch.stamp.writes != 0 && touch.stamp.is(Strength::plain);
  is_plain_write ? check_write(touch, order, report) : check_other(touch, order, report);
}

// Splits the elements, if they are larger than this.
void History::fit_elements(unsigned bytes) {
  const unsigned bits = std::countr_zero(bytes);
  if (lines_.size() != 0 && bits >= element_bits_) [[likely]]
    return;
  for (Line& line : lines_.all()) {
    if (!line.spelt_out && (is_live(line.write) || is_live(line.read))) spell_out(line);
  }
  const unsigned old_bits = std::exchange(element_bits_, bits);
  const Zeroed<Line> old_lines = std::exchange(lines_, Zeroed<Line>((size_ >> bits) / line_elements + 1));
  const auto old_storage = std::pair(std::exchange(writes_, {}), std::exchange(others_, {}));
  for (size_t index = 0; old_lines.size() != 0 && index < lines_.size(); ++index) {
    const Line& old = old_lines[index >> (old_bits - bits)];
    if (!old.spelt_out) continue;
    lines_[index].spelt_out = true;
    for (unsigned i = 0; i < line_elements; ++i) {
      const uint64_t element = index * line_elements + i;
      const size_t was = (element >> (old_bits - bits)) % line_elements;
      if (old.others != nullptr) others_of(lines_[index])[i] = (*old.others)[was];
      if (old.writes == nullptr || !is_live((*old.writes)[was].stamp)) continue;
      Write& write = writes_of(lines_[index])[i] = (*old.writes)[was];
      write.value = hash(memory_ + (element << bits), bits);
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
  Line& line = lines_[element / line_elements];
  return line.spelt_out ? nullptr : &line;
}

// False if the elements have to be taken one by one.
bool History::add_whole(Line& line, const Touch& touch, const Order& order) const {
  const Stamp& stamp = touch.stamp;
  const auto is_behind = [&](const Stamp& earlier) {
    return !is_live(earlier) || (earlier.block == stamp.block && earlier.thread == stamp.thread) ||
           order.precedes_warp(earlier, stamp.warp());
  };
  if (!stamp.is(Strength::plain) || !is_behind(line.write) || !is_behind(line.read)) return false;
  if (stamp.writes == 0) {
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
void History::for_each_element(const Touch& touch, Visit visit) {
  const isa::Footprint footprint = touch.footprint;
  const unsigned bits = element_bits_;
  isa::LaneMask lanes = footprint.lanes;
  // Two lanes stand for all that read one place, as Others would keep no more.
  if (footprint.pattern == Pattern::uniform && touch.stamp.writes == 0)
    lanes = (lanes & -lanes) | std::bit_floor(lanes);
  isa::for_each_bit(lanes, [&](unsigned lane) {
    const uint64_t start = touch.offset + footprint.offset(lane);
    for (unsigned byte = 0; byte < footprint.bytes; byte += 1U << bits) {
      const uint64_t element = (start + byte) >> bits;
      Line& line = lines_[element / line_elements];
      if (!line.spelt_out) [[unlikely]]
        spell_out(line);
      visit(line, element, lane, byte);
    }
  });
}

void History::spell_out(Line& line) {
  line.spelt_out = true;
  const std::byte* const values = memory_ + ((&line - &lines_[0]) * size_t{line_elements} << element_bits_);
  for (unsigned i = 0; is_live(line.write) && i < line_elements; ++i)
    writes_of(line)[i] = {of_lane(line.write, i), hash(values + (size_t{i} << element_bits_), element_bits_)};
  for (unsigned i = 0; is_live(line.read) && i < line_elements; ++i) others_of(line)[i][0] = of_lane(line.read, i);
}

inline std::array<History::Write, History::line_elements>& History::writes_of(Line& line) {
  if (line.writes == nullptr) [[unlikely]]
    line.writes = writes_.take();
  return *line.writes;
}

inline std::array<History::Others, History::line_elements>& History::others_of(Line& line) {
  if (line.others == nullptr) [[unlikely]]
    line.others = others_.take();
  return *line.others;
}

// Threads that store the same value do not race with one another, nor with the reads that come between them.
void History::check_write(const Touch& touch, const Order& order, const Report& report) {
  for_each_element(touch, [&](Line& line, uint64_t element, unsigned lane, unsigned byte) {
    const Stamp stamp = of_lane(touch.stamp, lane);
    const auto is_rival = [&](const Stamp& earlier) {
      return is_live(earlier) && !order.precedes(earlier, stamp.thread);
    };
    const uint32_t value = value_of(touch, lane, byte, element_bits_);
    Write& write = writes_of(line)[element % line_elements];
    const bool contested = is_rival(write.stamp);
    const bool agreed = write.value == value &&
                        (contested || (write.agreed != 0 && is_live(write.stamp) && write.stamp.time == stamp.time));
    if (contested && !agreed) report({write.stamp, stamp, element << element_bits_});
    write = {stamp, value, agreed};
    if (line.others == nullptr) return;
    for (Stamp& other : (*line.others)[element % line_elements]) {
      if (agreed && other.writes == 0) continue;
      if (is_rival(other)) report({other, stamp, element << element_bits_});
      other.time = 0;
    }
  });
}

void History::check_other(const Touch& touch, const Order& order, const Report& report) {
  for_each_element(touch, [&](Line& line, uint64_t element, unsigned lane, unsigned /*byte*/) {
    const Stamp stamp = of_lane(touch.stamp, lane);
    if (line.writes != nullptr) {
      const Write& write = (*line.writes)[element % line_elements];
      if (is_live(write.stamp) && !order.precedes(write.stamp, stamp.thread))
        report({write.stamp, stamp, element << element_bits_, write.agreed != 0});
    }
    Others& others = others_of(line)[element % line_elements];
    for (const Stamp& other : others) {
      if (is_live(other) && clash(other, stamp) && !order.precedes(other, stamp.thread))
        report({other, stamp, element << element_bits_});
    }
    keep(others, stamp, &order);
  });
}

// A stamp takes the place of one of its own kind that it comes after, since that can no longer race alone.
inline void History::keep(Others& others, const Stamp& stamp, const Order* order) const {
  const auto is_spent = [&](const Stamp& other) {
    if (!is_live(other)) return true;
    if (other.block != stamp.block || other.writes != stamp.writes || other.strength != stamp.strength) return false;
    return other.thread == stamp.thread || (order != nullptr && order->precedes_warp(other, stamp.warp()));
  };
  if (is_spent(others[0])) {
    others[0] = stamp;
  } else if (is_spent(others[1]) || unlikeness(others[0], stamp) >= unlikeness(others[0], others[1])) {
    others[1] = stamp;
  } else {
    others[0] = stamp;
  }
}

}  // namespace warpsim::checks
