// An SM's link to the crossbar, with a bandwidth each way.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/config/memory_parameters.h"
#include "sim/memory/fabric.h"

namespace warpsim::memory {

class Port {
 public:
  Port(const config::Config& config, Fabric& fabric, uint32_t sm)
      : fabric_(fabric),
        sm_(sm),
        flit_time_(to_ticks(config[config::crossbar::flit_interval])),
        receive_time_(to_ticks(sector_bytes / config[config::crossbar::receive_bandwidth])),
        buffer_(config[config::crossbar::send_buffer]) {}

  [[nodiscard]] uint32_t sm() const { return sm_; }

  [[nodiscard]] Worker worker() const { return worker_; }

  // Before the SM runs a window.
  void open(Worker worker) {
    worker_ = worker;
    replies_.collect(fabric_.replies, sm_);
  }

  // Returns the cycle in which the buffer has room for the request.
  Cycle send(Request request) {
    const Cycle ready = request.time;
    request.time = outward_.take(ready, std::max(request.flits() * flit_time_, ticks_per_cycle));
    post(request);
    return std::max(ready + buffer_, request.time) - buffer_;
  }

  // Without taking the link's time.
  void post(Request request) {
    request.sm = static_cast<uint16_t>(sm_);
    fabric_.requests.post(worker_, fabric_.map.in_l2(request.access.line).group, request);
  }

  [[nodiscard]] const Inbox<Reply>& replies() const { return replies_; }

  // When the next reply starts to come in.
  [[nodiscard]] Cycle next_reply() const {
    return replies_.empty() ? never : std::max(replies_.front().time(), inward_.free());
  }

  Reply receive() {
    const Reply reply = replies_.take();
    inward_.take(reply.time(), reply.data_sectors() * receive_time_);
    return reply;
  }

 private:
  Fabric& fabric_;
  uint32_t sm_;
  Worker worker_ = 0;
  Ticks flit_time_;
  Ticks receive_time_;
  Cycle buffer_;
  Resource outward_;
  Resource inward_;
  Inbox<Reply> replies_;
};

}  // namespace warpsim::memory
