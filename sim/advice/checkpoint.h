// A frozen copy of this process, in which work can be tried any number of times and leave no trace.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>

#include "sim/gpu/device.h"

namespace warpsim::advice {

class Checkpoint {
 public:
  using Run = std::function<uint64_t(const gpu::Rehearsal&)>;

  // Each call of `run` starts from the process as it is now, with only the calling thread, no open file and no memory
  // that another process shares.
  explicit Checkpoint(const Run& run);
  ~Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  // Nothing if `run` throws or crashes, or the host had no room for the copy.
  [[nodiscard]] std::optional<uint64_t> run(const gpu::Rehearsal& rehearsal) const;

 private:
  pid_t copy_ = -1;
  int socket_ = -1;
};

}  // namespace warpsim::advice
