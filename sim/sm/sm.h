// A streaming multiprocessor. It runs a window at a time, touching nothing that another SM can see.
//
// Instructions are executed as they issue. Then the warp is prepared for its next one: whatever it will wait for is
// charged to it at once, and it goes on its sub-core's wake list. If that time is not yet known, the event that settles
// it prepares the warp again. Nothing polls.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "sim/exec/core.h"
#include "sim/sm/memory_pipeline.h"

namespace warpsim::sm {

struct BlockStart {
  Cycle cycle = 0;
  RunningLaunch* launch = nullptr;
  uint64_t index = 0;
};

struct BlockEnd {
  Cycle cycle = 0;
  RunningLaunch* launch = nullptr;
  uint64_t index = 0;
  Cycle start = 0;
};

struct Issue;

class Sm {
 public:
  // Adds the observers of a block that is starting to its list.
  using FindObservers = std::function<void(ResidentBlock&)>;

  Sm(const config::Config& config, exec::Environment& environment, memory::Fabric& fabric, uint32_t number,
     FindObservers find_observers);

  // Blocks are given in the order of their cycles, and only when there is room.
  void add_block(const BlockStart& block);
  void run(memory::Window window, memory::Worker worker);

  // When it next has something to do, leaving aside replies that it has not collected.
  [[nodiscard]] Cycle next_cycle() const { return next_cycle_; }
  // Blocks whose end has become known. The caller empties it.
  std::vector<BlockEnd>& ended_blocks() { return ended_; }
  exec::Core& core() { return core_; }
  [[nodiscard]] uint32_t number() const { return core_.sm(); }
  [[nodiscard]] std::span<const SubCore> sub_cores() const { return sub_cores_; }

 private:
  // A launch's time on this SM.
  struct Presence {
    RunningLaunch* launch = nullptr;
    uint32_t blocks = 0;
    Cycle counted = 0;  // Its active cycles have been counted up to here.
  };

  // issue.cpp: the path of every instruction.
  void issue(SubCore& sub_core, Cycle now);
  [[gnu::cold]] void tell_issuing(const ResidentWarp& warp, Cycle now) const;
  [[gnu::cold]] static void tell_issued(const Issue& issue);
  bool run_helpers(ResidentWarp& warp, const TimedOp& op, Cycle now);
  void follow(ResidentWarp& warp, const TimedOp& op, isa::LaneMask active, Cycle now);
  void after_step(ResidentWarp& warp, const TimedOp& op, isa::LaneMask active, Cycle now);
  void prepare(ResidentWarp& warp, Cycle now);
  void prepare_in(SubCore& sub_core, ResidentWarp& warp, Cycle now);
  bool read_constant(ResidentWarp& warp, uint64_t address);
  static bool await_read_only(ResidentWarp& warp, Stall reason, Cycle ready);
  void settle(ResidentWarp& warp, uint32_t released, Cycle now);
  void release_barrier(ResidentBlock& block, uint32_t warps, Cycle now);
  void wake(ResidentWarp& warp, Stall reason, Cycle cycle, Cycle now);
  void wake_memory_waiters(Cycle now);

  // sm.cpp: events, and the comings and goings of blocks.
  void open(memory::Window window, memory::Worker worker);
  void prefetch(memory::Window window);
  void prefetch_all();
  [[nodiscard]] Cycle next_event() const;
  void handle_event(Cycle now);
  void receive(memory::Reply reply, Cycle now);
  void start_block(const BlockStart& start);
  void place_warps(ResidentBlock& block);
  void start_warp(ResidentBlock& block, size_t index);
  void begin_launch(RunningLaunch& launch);
  void count_active(Presence& presence, Cycle until) const;
  void finish_warp(ResidentWarp& warp, Cycle now);
  void finish_block(ResidentBlock& block);
  ResidentWarp& warp_in(uint32_t slot) {
    return sub_cores_[slot % sub_cores_.size()].warps()[slot / sub_cores_.size()];
  }

  memory::Worker worker_ = 0;
  uint32_t steps_ = 0;  // Issues and events in the last window.
  Cycle window_end_ = 0;
  Cycle next_cycle_ = never;
  std::vector<SubCore> sub_cores_;
  Cycle barrier_latency_;
  Cycle exit_latency_;
  Cycle divergent_branch_;
  Cycle warp_latency_;
  Cycle warp_interval_;
  double cycles_per_nanosecond_;

  FindObservers find_observers_;
  memory::Port port_;
  std::deque<BlockStart> starts_;
  std::vector<BlockEnd> ended_;
  std::vector<std::unique_ptr<ResidentBlock>> blocks_;
  std::vector<ResidentBlock*> spare_blocks_;
  std::vector<Presence> presences_;  // By launch slot.
  std::vector<uint16_t> slots_;      // Of the block that is starting.
  uint64_t newest_launch_ = 0;
  uint64_t blocks_started_ = 0;
  uint64_t warps_started_ = 0;
  size_t next_sub_core_ = 0;
  Cycle next_warp_start_ = 0;

  ReadOnlyCaches read_only_;
  MemoryPipeline pipeline_;
  exec::Core core_;
};

}  // namespace warpsim::sm
