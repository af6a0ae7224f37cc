// A kernel's code as the timing model sees it: an entry for each issue, with its static facts worked out once.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isa/program.h"
#include "sim/config/config.h"
#include "sim/exec/module.h"
#include "sim/memory/request.h"
#include "sim/sm/scoreboard.h"

namespace warpsim::sm {

// What an instruction needs to be free in its sub-core: an arithmetic unit, or a place in a queue. The order matters:
// the FMA units come first, and the queues last.
enum class Unit : uint8_t {
  fma,   // Either FMA unit.
  imad,  // The heavy one.
  alu,
  fp16,
  fp64,
  xu,
  tensor,
  uniform,
  branch,
  none,
  short_queue,
  global_queue,
  texture_queue,
};
inline constexpr size_t unit_count = static_cast<size_t>(Unit::texture_queue) + 1;

constexpr bool is_queue(Unit unit) { return unit >= Unit::short_queue; }

inline constexpr size_t max_register_banks = 4;
using BankReads = std::array<uint8_t, max_register_banks>;

// Groups of asynchronous copies that a warp can wait for separately.
inline constexpr unsigned copy_tokens = 8;

struct alignas(64) TimedOp {
  enum class Kind : uint8_t {
    filler,      // An issue of a longer sequence, before the one that takes effect.
    arithmetic,  // Its result comes after a fixed time.
    branch,
    control,  // Any other instruction that may redirect, stop or release warps.
    memory,
    shuffle,
    special,
    uniform_special,
    copy,
    bulk_copy,
    barrier_test,  // Of an mbarrier.
    copy_commit,
    copy_wait,
    fence,
  };

  const TimedOp* next = nullptr;  // Unless it jumps.
  Tokens<4, always_ready> waits;
  Tokens<2, unwatched> results;
  uint32_t pc = 0;                 // The instruction that takes effect.
  uint32_t code_line = 0;          // From the kernel's entry.
  uint32_t constant = 0;           // One more than the address of its constant operand; 0 if it has none.
  uint32_t latency = 0;            // Until its result, if that is fixed. For copy_wait, how many groups may remain.
  Token sources = unwatched;       // Ready once it has read its registers.
  uint16_t interval = 1;           // How long it occupies its unit; for a queue, how many registers it sends.
  uint16_t blocking = 0;           // Cycles after it in which no other instruction can be dispatched.
  uint16_t borrowed = 0;           // Ticks of later issue slots in which it moves its operands and results.
  uint16_t jump = 0;               // What it costs its warp if it jumps.
  uint16_t gap = 1;                // Until its warp may issue again.
  std::array<uint16_t, 4> rows{};  // Some of the registers that it uses, as the executor numbers them.
  BankReads reads{};               // Registers that it reads from each bank.
  BankReads reads_in_a_run{};      // The same when the instruction before it has just filled the reuse cache.
  uint8_t helpers = 0;             // Instructions of no cost, before `pc`, that issue with it.
  Kind kind = Kind::arithmetic;
  Unit unit = Unit::none;
  bool has_waits : 1 = false;
  bool raises : 1 = false;        // It raises tokens, and at issue, since it is not queued.
  bool variable : 1 = false;      // Its result is tracked by a scoreboard in hardware too.
  bool bypass : 1 = false;        // A load that goes past L1.
  bool streaming : 1 = false;     // Its data will not be used again.
  bool floating : 1 = false;      // An atomic's type.
  bool counts_lanes : 1 = false;  // A shared atomic on which lanes need not take turns.
  bool image : 1 = false;         // A texture access that is not a plain fetch from linear memory.
  bool returns : 1 = false;       // It has a destination.
};

class TimedCode {
 public:
  TimedCode(const exec::LoadedKernel& loaded, const config::Config& config);

  // The first issue of the instruction at `pc`.
  [[nodiscard]] const TimedOp* at(uint32_t pc) const { return entries_[pc]; }
  [[nodiscard]] size_t tokens() const { return tokens_; }
  // Groups of asynchronous copies take the last few tokens in turn.
  [[nodiscard]] Token copy_token(unsigned group) const { return tokens_ - 1 - group % copy_tokens; }
  [[nodiscard]] uint32_t code_lines() const { return code_lines_; }

 private:
  void link(const std::vector<size_t>& firsts);

  std::vector<TimedOp> ops_;
  std::vector<const TimedOp*> entries_;       // By pc.
  std::vector<std::vector<Token>> overflow_;  // For the ops' long lists of tokens.
  size_t tokens_ = 0;
  uint32_t code_lines_ = 0;
};

}  // namespace warpsim::sm
