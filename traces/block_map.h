// Where and when a launch's blocks ran, in bounded space.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/gpu/observer.h"

namespace warpsim::traces {

class BlockMap {
 public:
  // One block, or several that followed one another in a row.
  struct Span {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t first_block = 0;
    uint64_t blocks = 0;
  };
  using Row = std::vector<Span>;  // They never overlap.

  // `grid` is how many blocks there will be.
  BlockMap(uint32_t sms, uint64_t grid);

  // In the order that they end, or nearly.
  void add(const gpu::BlockSpan& block);
  [[nodiscard]] const std::vector<std::vector<Row>>& rows_by_sm() const { return rows_; }

 private:
  std::vector<std::vector<Row>> rows_;
  uint64_t blocks_per_span_;
};

}  // namespace warpsim::traces
