#include "traces/block_map.h"

namespace warpsim::traces {
namespace {

constexpr uint64_t most_spans = 16384;  // Besides one that is not full at the end of each row.

}  // namespace

BlockMap::BlockMap(uint32_t sms, uint64_t grid) : rows_(sms), blocks_per_span_((grid + most_spans - 1) / most_spans) {}

void BlockMap::add(const gpu::BlockSpan& block) {
  // Of the rows that were free in time, the last to become so is the one whose place it took.
  Row* best = nullptr;
  for (Row& row : rows_.at(block.sm)) {
    if (row.back().end <= block.start && (best == nullptr || row.back().end > best->back().end)) best = &row;
  }
  if (best == nullptr) best = &rows_[block.sm].emplace_back();
  if (best->empty() || best->back().blocks == blocks_per_span_)
    best->push_back({.start = block.start, .first_block = block.index});
  best->back().end = block.end;
  ++best->back().blocks;
}

}  // namespace warpsim::traces
