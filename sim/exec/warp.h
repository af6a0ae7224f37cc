// A warp's architectural state, and the machine as its instructions see it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "isa/machine.h"

namespace warpsim::exec {

class Block;
class Core;

class alignas(64) Warp final : public isa::Machine {
 public:
  enum class Status : uint8_t {
    running,
    at_barrier,  // Until another warp's Step::released_warps names it.
    held,        // Until the log is applied: after a fence wider than the block, a service call, or a fault.
    stuck,       // Its paths wait for one another, and none can go on.
    exited,
  };

  // Lanes that are not running, and what they wait for.
  struct Path {
    enum class Wait : uint8_t { turn, turn_after_yield, convergence, meeting, collective, lent, block_barrier };

    uint32_t pc = 0;  // Where they will go on.
    isa::LaneMask lanes = 0;
    uint32_t key = 0;  // The convergence barrier, the meeting's mask, or the block barrier.
    Wait wait = Wait::turn;

    bool operator==(const Path&) const = default;
  };

  uint32_t pc = 0;           // The next instruction of the path that runs: an index into the kernel's code.
  isa::LaneMask active = 0;  // That path's lanes.
  Status status = Status::running;
  const isa::Op* ops = nullptr;
  isa::Registers registers;

  void start(Core& core, Block& block, uint32_t index, uint16_t slot);
  // Of a warp in the same place in another block of the launch: its paths and predicates, but not its storage.
  void copy_state(const Warp& other);
  [[nodiscard]] bool same_state(const Warp& other) const;
  // The block barrier at which it waits has opened: `votes` of the `threads` that came were true.
  void pass_barrier(uint32_t votes, uint32_t threads);

  [[nodiscard]] Core& core() const { return *core_; }
  [[nodiscard]] Block& block() const { return *block_; }
  [[nodiscard]] uint32_t index() const { return index_; }
  [[nodiscard]] isa::LaneMask alive() const { return alive_; }
  [[nodiscard]] std::span<const Path> parked() const { return {parked_.data(), parked_count_}; }
  // The lanes that a parked path still waits for.
  [[nodiscard]] isa::LaneMask awaited(const Path& path) const;
  // The byte at a generic address, as a lane sees it outside the log. Throws isa::Violation.
  [[nodiscard]] std::byte peek(uint64_t address, unsigned lane) const;
  // The same under its own SM's logged stores, as a load would find it. Nothing if a logged atomic has yet to settle
  // it.
  [[nodiscard]] std::optional<std::byte> peek_through_log(uint64_t address, unsigned lane) const;

  isa::Place locate(const isa::Footprint& footprint) override;
  void defer(std::byte* memory, const isa::Footprint& footprint, isa::Transfer transfer,
             std::span<const isa::Row> operands, isa::Row* results) override;
  void drain(bool retry) override;
  void note(const isa::BulkCopy& copy) override;
  [[nodiscard]] bool observed() const override;
  [[nodiscard]] Window constant_window(uint32_t bank) const override;

  void sample(const isa::TextureFetch& fetch, isa::LaneMask lanes, std::array<isa::Row, 4>& components) override;
  [[nodiscard]] uint32_t query(uint32_t handle, isa::TextureQuery what, unsigned lane) const override;
  isa::LaneMask address(const isa::SurfaceAccess& access, isa::LaneMask lanes,
                        std::array<isa::Row, 2>& addresses) const override;

  [[nodiscard]] uint64_t special(isa::Special which) const override;
  [[nodiscard]] const isa::Row& thread_index(unsigned axis) const override;

  void branch(isa::LaneMask lanes, uint32_t target) override;
  void branch(isa::LaneMask lanes, const isa::Row& targets) override;
  [[nodiscard]] uint32_t target_at(uint64_t code_address, unsigned lane) const override;
  [[nodiscard]] uint32_t target_of_function(uint64_t pointer, unsigned lane) const override;
  void exit(isa::LaneMask lanes) override;
  [[nodiscard]] isa::LaneMask elsewhere() const override { return alive_ & ~active; }

  void converge(isa::LaneMask lanes, unsigned barrier) override;
  void leave(isa::LaneMask lanes, unsigned barrier) override;
  void meet(isa::LaneMask lanes, const isa::Row& masks, isa::Meeting meeting) override;
  void end_collective() override;
  void yield(uint32_t sleep_nanoseconds) override;
  void arrive(isa::LaneMask lanes, const isa::BarrierArrival& arrival) override;

  void serve(isa::LaneMask lanes, isa::Service service) override;

 private:
  isa::Place find_place(const isa::Footprint& footprint);
  isa::Place locate_observed(const isa::Footprint& footprint);
  isa::Place locate_global(const isa::Footprint& footprint);
  [[nodiscard]] std::byte* locate_on_chip(const isa::Footprint& footprint) const;
  [[nodiscard]] isa::Place refuse(const isa::Footprint& footprint) const;
  [[nodiscard]] isa::Violation violation_of(const isa::Footprint& footprint) const;

  void park(isa::LaneMask lanes, uint32_t at, Path::Wait wait, uint32_t key = 0);
  void stop(isa::LaneMask lanes);
  template <class Test>
  [[nodiscard]] isa::LaneMask parked_lanes(Test test) const;
  void unpark(isa::LaneMask lanes);
  void release(isa::LaneMask lanes);
  [[nodiscard]] isa::LaneMask group_of(const Path& path) const;
  [[nodiscard]] const Path* newest(Path::Wait wait) const;
  void release_complete_groups();
  void let_through(const Path& path);
  bool start_collective();
  bool resume();
  void reschedule();
  void arrive_at_block(const isa::BarrierArrival& arrival);

  Core* core_ = nullptr;
  Block* block_ = nullptr;
  std::byte* shared_ = nullptr;  // Shared address 0.
  uint32_t shared_begin_ = 0;
  uint32_t shared_end_ = 0;
  isa::LaneMask alive_ = 0;
  uint8_t parked_count_ = 0;
  uint8_t index_ = 0;
  uint16_t slot_ = 0;
  std::byte* local_ = nullptr;
  isa::BarrierArrival arrival_;  // What its lanes at a block barrier have brought.
  // The most recently parked last. Lanes that are running in a collective stay here too, as Wait::lent.
  std::array<Path, isa::warp_size> parked_;
};

}  // namespace warpsim::exec
