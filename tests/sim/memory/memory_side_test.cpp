// L2 and DRAM alone, with times derived from configs/tiny.toml: a hit takes 100 cycles, a read of an open
// row 200 more, closing and opening a row 20 each, and the bus carries a sector a cycle.
#include <gtest/gtest.h>

#include <set>

#include "sim/memory/dram_channel.h"
#include "sim/memory/slice_group.h"
#include "sim/stats/counters.h"

namespace warpsim::memory {
namespace {

class MemorySide {
 public:
  explicit MemorySide(const std::vector<std::string>& changes = {})
      : config_(config::Config::load("tiny", changes)),
        fabric_(config_, 2, 1),
        group_(config_, fabric_, 0),
        channel_(config_, 0) {
    fabric_.counts[0].resize(1);
  }

  // Sends the requests a cycle apart, and returns how long after the first each one's reply came.
  std::vector<Cycle> send(Request::Kind kind, const std::vector<LineAccess>& lines, uint16_t sm = 0) {
    const Cycle start = now_;
    for (size_t i = 0; i < lines.size(); ++i) {
      fabric_.requests.post(
          0, 0, {.time = start + i, .access = lines[i], .sm = sm, .kind = kind, .id = static_cast<uint16_t>(i)});
    }
    for (; now_ < start + 2000; now_ += 100) {
      group_.serve({now_, now_ + 100}, 0);
      channel_.run(fabric_, {now_, now_ + 100}, 0);
      group_.complete(0);
    }
    std::vector<Reply> replies;
    fabric_.replies.collect(sm, replies);
    std::vector<Cycle> times(lines.size());
    for (const Reply& reply : replies) times[reply.id()] = reply.time() - start;
    return times;
  }

  std::vector<Cycle> read(const std::vector<LineAccess>& lines, uint16_t sm = 0) {
    return send(Request::Kind::read, lines, sm);
  }
  uint64_t operator[](const stats::Counter& counter) const { return fabric_.counts[0][0][counter]; }

 private:
  config::Config config_;
  Fabric fabric_;
  SliceGroup group_;
  DramChannel channel_;
  Cycle now_ = 1000;
};

using Times = std::vector<Cycle>;

// A row is 16 lines, so with 8 banks line 128 + n is in the same bank as line n, and another row.
TEST(Dram, RowsStayOpen) {
  MemorySide side;
  EXPECT_EQ(side.read({{1, 1}}), Times{340});
  EXPECT_EQ(side.read({{1, 1}}), Times{100});
  EXPECT_EQ(side.read({{2, 1}}), Times{300});
  EXPECT_EQ(side.read({{129, 1}}), Times{340});
  EXPECT_EQ(side[stats::dram_row_hits], 1);
  EXPECT_EQ(side[stats::dram_row_misses], 2);
}

// The third access is to the first one's row. First-ready takes it second; in order, the row has to be opened again.
TEST(Dram, FirstReadyFavoursTheOpenRow) {
  EXPECT_EQ(MemorySide().read({{1, 1}, {129, 1}, {2, 1}}), (Times{340, 382, 341}));
  EXPECT_EQ(MemorySide({"dram.scheduler=in_order"}).read({{1, 1}, {129, 1}, {2, 1}}), (Times{340, 381, 422}));
}

TEST(L2, MissesOnOneSectorMerge) {
  MemorySide side;
  EXPECT_EQ(side.read({{1, 1}, {1, 1}}), (Times{340, 340}));
  EXPECT_EQ(side[stats::dram_read_bytes], 32);
}

TEST(L2, WritesReadNothingAndAreWrittenBackOnEviction) {
  MemorySide side({"l2.size=1KiB"});  // One set of 8.
  EXPECT_EQ(side.send(Request::Kind::write, {{1, 0b11, 0b11}}), Times{100});
  EXPECT_EQ(side.read({{1, 0b11}}), Times{100});
  EXPECT_EQ(side[stats::dram_read_bytes] + side[stats::dram_write_bytes], 0);
  for (Line line = 2; line <= 9; ++line) side.read({{line, 1}});
  EXPECT_EQ(side[stats::dram_write_bytes], 64);
}

TEST(L2, APartlyWrittenSectorIsFetchedWhenRead) {
  MemorySide side;
  side.send(Request::Kind::write, {{1, 1, 0, 4}});
  EXPECT_EQ(side.read({{1, 1}}), Times{340});
}

// With a page of one line, even lines are at home in SM 0's partition.
TEST(L2, AFarLineIsCopiedNear) {
  MemorySide side({"l2.slices=2", "l2.partitions=2", "l2.far_latency=50"});
  EXPECT_EQ(side.read({{2, 1}}, 0), Times{340});
  EXPECT_EQ(side.read({{2, 1}}, 1), Times{150});
  EXPECT_EQ(side.read({{2, 1}}, 1), Times{100});
}

TEST(AddressMap, NoTwoLinesShareAPlaceAndStridesSpread) {
  const config::Config config = config::Config::load("h100", {"l2.slices=6", "dram.channels=7"});
  const AddressMap map(config);
  std::set<std::pair<uint32_t, uint64_t>> places;
  std::set<uint32_t> channels;
  for (Line line = 1; line <= 10000; ++line) {
    EXPECT_TRUE(places.emplace(map.in_l2(line).group, map.in_l2(line).index).second);
    channels.insert(map.in_dram(line * 7 * 1024).channel);
  }
  EXPECT_EQ(channels.size(), 7);
}

}  // namespace
}  // namespace warpsim::memory
