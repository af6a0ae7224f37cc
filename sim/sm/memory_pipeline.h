// The units that an SM's sub-cores share: the load-store unit with shared memory and L1 behind it, the texture unit,
// the engine for bulk copies, the constant cache and the special registers. They take instructions in order. An
// instruction's time is worked out as soon as it can be: at issue, unless it misses or stands behind one that waits for
// a credit.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "sim/memory/l1_cache.h"
#include "sim/sm/coalescer.h"
#include "sim/sm/read_only_caches.h"
#include "sim/sm/store_merger.h"
#include "sim/sm/sub_core.h"

namespace warpsim::sm {

class MemoryPipeline {
 public:
  MemoryPipeline(const config::Config& config, memory::Port& port, ReadOnlyCaches& constants);

  // Constant loads wait under ids that have this bit.
  static constexpr uint32_t waiter_bit = 1U << 30U;

  // These bring into the host's cache its own fields, its instructions and L1, and what a reply will touch.
  void prefetch() const { memory::prefetch(this, &l1_); }
  void prefetch_all() const {
    flights_.prefetch();
    l1_.prefetch_state();
  }
  void prefetch_for(memory::Reply reply);

  // Takes an instruction that the warp has just executed. A warp that is held stays so until it completes.
  void accept(ResidentWarp& warp, const TimedOp& op, const exec::Step& step, Cycle now);

  // Returns when the arrival is counted.
  Cycle arrive_at_barrier(Cycle now) { return scalar_unit_.take(now, barrier_time_); }

  void receive_read(memory::Reply reply, Cycle now);
  memory::LaunchSlot receive_write(memory::Reply reply, Cycle now);
  void receive_bulk(memory::Reply reply, Cycle now);
  void receive_constant(uint32_t waiter, Cycle cycle);

  // Warps that were waiting for something whose time is now known, and that time. The SM empties it.
  struct Woken {
    ResidentWarp* warp;
    Cycle cycle;
    bool released;  // It was held.
  };
  std::vector<Woken>& woken() { return woken_; }
  memory::L1Cache& l1() { return l1_; }

 private:
  // An instruction, from its issue until its results have a time.
  struct InFlight {
    ResidentWarp* warp = nullptr;
    const TimedOp* op = nullptr;
    Cycle time = 0;               // When it can go on; after it has left its queue, when it is complete.
    memory::Ticks work = 0;       // Of the data stage.
    memory::Ticks line_work = 0;  // Of the tag stage, for each line.
    uint32_t latency = 0;
    uint32_t passes = 0;   // Over the banks, that bring a result.
    uint32_t lines = 0;    // Still to look up.
    uint32_t awaited = 1;  // Replies, and its own departure.
    SubCore::Ticket ticket{};
    Token copy = unwatched;  // For an asynchronous copy, its group's token.
    memory::Request::Kind request = memory::Request::Kind::read;
    Stall reason = Stall::short_scoreboard;
    bool bypass = false;
    bool holds_warp = false;

    [[nodiscard]] stats::InstructionRecord& record() const { return warp->records[op->pc]; }
  };

  // It waits until as many writes have been acknowledged as the SM had sent before it.
  struct Fence {
    uint64_t writes;
    uint32_t id;
  };

  // The load-store unit or the texture unit: a stage that looks up lines, and one that moves data.
  struct Pipe {
    memory::Resource tags;
    memory::Resource data;
    std::deque<uint32_t> blocked;  // Instructions, of which the first waits for a credit.
    Lines lines;                   // Theirs, in order, from `next_line`.
    size_t next_line = 0;
    size_t prefetched_lines = 0;  // Those whose tags the host has been asked for.

    void drop_used_lines();
  };

  // It takes copies in order, and sends their lines past L1.
  struct BulkEngine {
    struct Copy {
      isa::BulkCopy rest;   // What is still to be sent.
      uint32_t flight = 0;  // Its instruction, which leaves its queue when its `last` copy starts.
      Cycle ready = 0;
      bool last = false;
      bool started = false;
      uint32_t awaited = 1;  // Replies, and the sending of its last line.
      Cycle end = 0;
    };

    explicit BulkEngine(const config::Config& config);

    memory::Ticks interval;
    uint32_t latency;
    uint32_t read_credits;
    memory::Resource starts;
    Cycle sent = 0;  // When the crossbar took the last line.
    memory::Pool<Copy> copies;
    std::deque<uint32_t> waiting;
  };

  // bulk_copies.cpp
  void accept_bulk(uint32_t id, std::span<const isa::BulkCopy> copies, Cycle now);
  void await_bulk(uint32_t id, const exec::Access& barriers);
  void advance_bulk(Cycle now);
  bool send_line(uint32_t number);
  void arrive_in_bulk(uint32_t number, Cycle cycle);

  // memory_work.cpp
  void describe(InFlight& flight, const exec::Step& step, Pipe& pipe, stats::Counts& counts);
  void describe_shared(InFlight& flight, const exec::Access& access, stats::Counts& counts) const;
  void describe_lines(InFlight& flight, const exec::Access& access, Pipe& pipe, stats::Counts& counts);
  void describe_texture(InFlight& flight, const exec::Step& step, stats::Counts& counts);
  [[nodiscard]] memory::Ticks tag_time(std::span<const memory::LineAccess> lines) const;
  void set_request(InFlight& flight, exec::Access::Kind kind) const;

  void load_constants(uint32_t id, const exec::Access& access, stats::Counts& counts);
  bool advance(Pipe& pipe, uint32_t id, Cycle now);
  void resume(Cycle now);
  void depart(uint32_t id, Cycle cycle);
  void arrive(uint32_t id, Cycle cycle);

  uint32_t banks_;
  uint32_t shared_latency_;
  uint32_t l1_latency_;
  uint32_t texture_latency_;
  uint32_t shuffle_latency_;
  uint32_t constant_latency_;
  uint32_t special_latency_;
  uint32_t uniform_special_latency_;
  uint32_t warp_pass_interval_;
  uint32_t constant_replay_;
  uint32_t fill_latency_;
  uint32_t read_latency_;
  uint32_t fence_latency_;
  memory::Divisor tag_banks_;
  memory::Ticks quad_line_time_;
  memory::Ticks store_time_;
  memory::Ticks shared_atomic_time_;
  memory::Ticks shuffle_time_;
  memory::Ticks constant_time_;
  memory::Ticks barrier_time_;
  memory::Ticks special_time_;
  memory::Ticks uniform_special_time_;
  memory::Ticks texture_lane_time_;
  uint64_t first_warp_;  // Of this SM, among all the GPU's.

  memory::Pool<InFlight> flights_;
  std::vector<Woken> woken_;
  uint64_t writes_sent_ = 0;
  uint64_t writes_acknowledged_ = 0;
  std::deque<Fence> fences_;
  Pipe load_store_;
  Pipe texture_;
  memory::Resource scalar_unit_;  // For constant loads, special registers and arrivals at barriers.
  StoreMerger merger_;
  ReadOnlyCaches& constants_;
  memory::L1Cache l1_;
  memory::Port& port_;
  BulkEngine bulk_;
};

}  // namespace warpsim::sm
