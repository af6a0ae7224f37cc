// Which launches and copies are certain to end before which others start, however long each of them takes.
//
// Streams and events order them. So does the host: it may have seen the end of anything that ended before it queued
// more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "sim/gpu/observer.h"

namespace warpsim::checks {

// A launch, a task or a marker. Its times count the work that has retired.
struct Work {
  [[nodiscard]] bool precedes(const Work& later) const;

  uint64_t number = 0;
  gpu::StreamId stream = gpu::default_stream;
  std::optional<size_t> launch;
  uint64_t since = 0;                       // It comes after all that had retired by then,
  std::map<gpu::StreamId, uint64_t> after;  // and after these streams' work, up to these numbers.
  uint64_t retired = UINT64_MAX;
  // It has fences, reads flags or waits for the host, so it may order other work in ways that streams do not show.
  bool signals = false;
};

class StreamOrder final : public gpu::Observer {
 public:
  void queued(const gpu::QueuedWork& queued) override;
  void retiring(uint64_t number) override { acting_ = pending_.at(number); }
  void retired(uint64_t number) override;
  void failed(const exec::Fault& fault) override;

  [[nodiscard]] const std::shared_ptr<Work>& launch(size_t index) const { return launches_.at(index); }
  // The task that is having its effect now, if any.
  [[nodiscard]] const std::shared_ptr<Work>& acting() const { return acting_; }
  // Whether some other work that has yet to retire is not certain to come after this.
  [[nodiscard]] bool has_rival(const Work& work) const;

 private:
  std::map<uint64_t, std::shared_ptr<Work>> pending_;  // By number.
  std::map<size_t, std::shared_ptr<Work>> launches_;   // Those of them, by their index.
  std::shared_ptr<Work> acting_;
  uint64_t now_ = 0;
};

}  // namespace warpsim::checks
