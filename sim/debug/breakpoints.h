// Breakpoints and watchpoints: what the user's words for one mean, and whether a moment hits one.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/debug/expression.h"
#include "sim/debug/statements.h"

namespace warpsim::debug {

// Fills in the place, the condition and the description; or, if it has a description already, just the condition.
// The kind says whether it is a watchpoint, and which.
// `pc` is where `thread` stands. Returns any remark on it. Throws std::invalid_argument.
std::string define(Breakpoint& breakpoint, std::string_view text, const Thread& thread, uint32_t pc);

// For each of the kernel's instructions.
std::vector<Site> sites_of(const Breakpoint& breakpoint, const isa::Kernel& kernel);

struct Hit {
  const Breakpoint* breakpoint = nullptr;
  unsigned lane = 0;
  std::string text;
};

class Breakpoints {
 public:
  explicit Breakpoints(const std::vector<Breakpoint>& all);

  std::optional<Hit> before(const Moment& moment);
  // Between the two. `thread` is any of the warp that makes the access.
  void access(const Thread& thread, const isa::Footprint& footprint);
  std::optional<Hit> after(const Moment& moment);
  void forget_accesses() { touches_.clear(); }

  [[nodiscard]] bool watches() const { return !watchpoints_.empty(); }

 private:
  struct InKernel {
    std::vector<Site> sites;
    std::optional<Expression> condition;
  };
  struct Armed {
    Breakpoint breakpoint;
    std::map<const exec::LoadedKernel*, InKernel> kernels;
  };
  // A lane's access to what is watched.
  struct Touch {
    Armed* watchpoint;
    unsigned lane;
    isa::Footprint::Kind kind;
    uint64_t address;  // Of the first element that it reaches.
    std::optional<Number> old_value;
  };

  static InKernel& in_kernel(Armed& armed, const Thread& thread);
  static std::optional<Hit> test(Armed& armed, const Thread& thread, isa::LaneMask lanes);
  static std::string describe(const Touch& touch, const Moment& moment);

  std::vector<Armed> breakpoints_;
  std::vector<Armed> watchpoints_;
  std::vector<Touch> touches_;
};

}  // namespace warpsim::debug
