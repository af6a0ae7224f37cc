// A tool that records the blocks, and one SM's warps, of each launch that was chosen.
#pragma once

#include <map>
#include <memory>

#include "sim/session/tool.h"
#include "traces/block_map.h"
#include "traces/choice.h"
#include "traces/warp_recording.h"

namespace warpsim::traces {

// Both are empty for a launch that is not timed.
struct Recording {
  Recording(BlockMap map, const Choice& choice, Cycle start, uint64_t size)
      : blocks(std::move(map)), warps(choice.sm, start + choice.from, start + choice.until, size) {}

  BlockMap blocks;
  WarpRecording warps;
};

class Recorder : public session::Tool, public gpu::Observer {
 public:
  void finish(report::Report& part) override;
  void launch_starting(const gpu::ObservedLaunch& launch, uint64_t cycle) override;
  void launch_ended(const gpu::ObservedLaunch& launch, std::span<const stats::InstructionRecord> instructions) override;
  void block_ended(const gpu::BlockSpan& block) override;
  sm::Observer* observer_of(uint32_t sm, size_t launch, uint64_t block) override;

 protected:
  // `size` bounds each launch's warps, as in WarpRecording.
  Recorder(const session::Settings& settings, gpu::Device& device, uint64_t size);

  [[nodiscard]] virtual bool wants(const gpu::ObservedLaunch& launch) const { return choice_.includes(launch); }
  virtual void recorded(const gpu::ObservedLaunch& launch, std::span<const stats::InstructionRecord> instructions,
                        std::unique_ptr<Recording> recording) = 0;

 private:
  Choice choice_;
  uint32_t sms_;
  uint64_t size_;
  bool has_timed_ = false;  // Any launch that it recorded.
  bool has_warps_ = false;
  std::map<size_t, std::unique_ptr<Recording>> running_;  // By launch.
};

}  // namespace warpsim::traces
