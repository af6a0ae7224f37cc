// The executor of one SM in a timed run. Cores share nothing that changes during a window: global memory is frozen,
// and stores, atomics, services and faults go into the core's log. So different threads may step different cores.
#pragma once

#include <cfenv>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "sim/exec/block.h"
#include "sim/exec/fault.h"
#include "sim/exec/flow.h"
#include "sim/exec/launch.h"
#include "sim/exec/log.h"
#include "sim/exec/step.h"
#include "sim/exec/warp.h"

namespace warpsim::exec {

class Core {
 public:
  // A functional core has no log and keeps no record of accesses: everything acts at once.
  enum class Mode : uint8_t { timed, functional };

  Core(Environment& environment, uint32_t sm, Mode mode = Mode::timed);
  // A functional core for trying out copies of the blocks of `other`, which only `observers` see.
  Core(const Core& other, const Observers& observers);

  // Blocks are numbered with x fastest. `slots` are its warps' places in the SM, which they read as warpid.
  Block& start_block(Launch& launch, uint64_t index, std::span<const uint16_t> slots);
  Block& start_copy(const Block& original);
  // Once its warps have exited and no deferred result of theirs is outstanding. Its storage is reused.
  void retire(Block& block);
  // Drops its blocks and its log, after a fault.
  void reset();

  // Executes the running warp's next instruction, and returns the lanes that passed its guard.
  isa::LaneMask step(Warp& warp, uint64_t cycle) {
    cycle_ = cycle;
    if (observed_) [[unlikely]]
      return step_observed(warp);
    const isa::Op& op = warp.ops[warp.pc++];
    const isa::LaneMask lanes = warp.active & warp.registers.mask(op.guard);
    try {
      if (lanes != 0) op.run(warp.registers, op, lanes);
    } catch (const isa::Violation& violation) {
      raise(warp, op, violation);
    }
    return lanes;
  }
  // The same at the present cycle, with the observers told.
  isa::LaneMask step_observed(Warp& warp);
  [[nodiscard]] Step& record() { return record_; }

  [[nodiscard]] bool log_empty() const { return log_.size() == 0 && held_.empty(); }

  // For its warps, and for the functional runner.
  [[nodiscard]] Environment& environment() const { return environment_; }
  [[nodiscard]] bool timed() const { return mode_ == Mode::timed; }
  [[nodiscard]] bool observed() const { return observed_; }
  [[nodiscard]] const Observers& observers() const { return observers_; }
  // Tells the observers of an access by the instruction that is being executed.
  void observe(const isa::Footprint& footprint, isa::Place place) const;
  [[nodiscard]] uint32_t sm() const { return sm_; }
  [[nodiscard]] uint64_t cycle() const { return cycle_; }
  void advance_clock(uint64_t cycles) { cycle_ += cycles; }
  [[nodiscard]] Log& log() { return log_; }
  void hold(Warp& warp);
  // Throws the fault: in a timed run, when the log is applied.
  void raise(const Fault& fault);
  [[nodiscard]] Flow& flow_of(const isa::Kernel& kernel) { return flows_.try_emplace(&kernel, kernel).first->second; }
  void end_window();
  [[nodiscard]] std::span<const std::unique_ptr<Block>> blocks() const { return blocks_; }

 private:
  void raise(Warp& warp, const isa::Op& op, const isa::Violation& violation);

  uint64_t cycle_ = 0;
  Environment& environment_;
  uint32_t sm_;
  Mode mode_;
  bool observed_ = false;
  const Execution* execution_ = nullptr;  // During step_observed.
  std::vector<Warp*> held_;
  Step record_;
  Log log_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<std::unique_ptr<Block>> retired_;
  const Observers& observers_;
  std::map<const isa::Kernel*, Flow> flows_;
};

// The fault of one of a warp's instructions, of which the observers are told.
Fault fault_at(const Warp& warp, const isa::Op& op, const isa::Violation& violation);

// Ends a window: applies the logs in (cycle, SM, issue) order, writes deferred results, and lets held warps run.
// Throws the first Fault in that order. `cores` are in SM order.
void apply_logs(std::span<Core* const> cores);

// In the order of their launches and numbers.
std::vector<const Block*> live_blocks(std::span<Core* const> cores);

// Says what each waiting warp of these cores waits for. For when none can run.
Fault deadlock(std::span<Core* const> cores);
// Lines that say where the warps of a kernel's first live block are. For when it has run too long, and may be spinning.
std::string whereabouts(std::span<Core* const> cores, const std::string& kernel);

// Gives this thread the floating-point mode that handlers need, and restores the host's afterwards.
class FloatingPointScope {
 public:
  FloatingPointScope();
  ~FloatingPointScope();
  FloatingPointScope(const FloatingPointScope&) = delete;
  FloatingPointScope& operator=(const FloatingPointScope&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace warpsim::exec
