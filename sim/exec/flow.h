// Questions about the ways through a kernel's code, for telling threads that skipped a sync from those that left early.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "isa/program.h"

namespace warpsim::exec {

// It remembers its answers, so it belongs to one host thread. Instructions are named by their place in the code.
class Flow {
 public:
  explicit Flow(const isa::Kernel& kernel) : kernel_(kernel) {}

  // Whether a thread that has executed `from` may come to `to`. Calls are taken to return, and returns are not
  // followed.
  bool leads(uint32_t from, uint32_t to);
  // Whether a thread that ended at `exit` without waiting at `sync` went round it and on with the work after it.
  // One that returned early did not: nobody waits for it, and real programs rely on that.
  bool went_round(uint32_t sync, uint32_t exit);

 private:
  [[nodiscard]] bool search(uint32_t from, uint32_t to) const;
  [[nodiscard]] bool follows_work(uint32_t exit) const;

  const isa::Kernel& kernel_;
  std::map<std::pair<uint32_t, uint32_t>, bool> leads_;
  std::map<std::pair<uint32_t, uint32_t>, bool> went_round_;
};

}  // namespace warpsim::exec
