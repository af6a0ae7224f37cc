// Runs a launch for its results alone, as fast as possible.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/exec/core.h"

namespace warpsim::exec {

class FunctionalRun {
 public:
  // Up to `resident_blocks` are alive at a time where blocks wait for one another. `clock` starts at `start_cycle`.
  FunctionalRun(Environment& environment, Launch& launch, uint64_t resident_blocks, uint64_t start_cycle);

  // Runs about `instructions` more warp instructions, and says whether the launch has finished. Throws Fault.
  bool advance(uint64_t instructions);

  [[nodiscard]] Core& core() { return core_; }
  [[nodiscard]] uint64_t blocks_done() const { return blocks_done_; }
  // Whether no more blocks can start until one ends.
  [[nodiscard]] bool full() const {
    return alive_.size() == resident_blocks_ || blocks_started_ == launch_.request().grid.count();
  }
  // In machine instructions (Cost::issues). Threads count if active, whatever their guard says.
  [[nodiscard]] uint64_t warp_instructions() const { return warp_instructions_; }
  [[nodiscard]] uint64_t thread_instructions() const { return thread_instructions_; }

 private:
  void admit_blocks();
  void run(Block& block, uint64_t limit);
  bool run(Warp& warp);
  template <bool observed>
  void run_turn(Warp& warp);

  Core core_;
  Launch& launch_;
  uint64_t resident_blocks_;
  std::vector<Block*> alive_;
  size_t turn_ = 0;           // Into alive_.
  bool finished_one_ = true;  // In this pass over alive_.
  uint64_t blocks_started_ = 0;
  uint64_t blocks_done_ = 0;
  uint64_t warp_instructions_ = 0;
  uint64_t thread_instructions_ = 0;
};

}  // namespace warpsim::exec
