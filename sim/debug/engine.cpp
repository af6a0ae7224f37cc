// The half of the debugger that sits beside the device. It numbers the moments of the run, and at a stop simply does
// not return from the observer's call until the console says so.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "sim/debug/journey.h"
#include "sim/debug/views.h"
#include "sim/gpu/observer.h"
#include "sim/session/tool.h"

namespace warpsim::debug {
namespace {

using Kind = Moment::Kind;

class Engine final : public session::Tool, exec::Observer, gpu::Observer {
 public:
  Engine(std::string socket, const session::Arguments& arguments, gpu::Device& device)
      : socket_(std::move(socket)), memory_(device.environment().memory), macros_(arguments) {
    device.environment().observers.push_back(this);
    device.observe(*this);
  }

 private:
  void allocated(const exec::Allocation& allocation) override { allocations_[allocation.address] = &allocation; }
  void freed(const exec::Allocation& allocation) override { allocations_.erase(allocation.address); }
  void block_started(const exec::Block& block) override { residents_.add(block); }
  void block_ended(const exec::Block& block) override { residents_.remove(block); }
  using gpu::Observer::block_ended;
  void launch_ended(const exec::Launch& launch) override { residents_.remove(launch); }
  sm::Observer* observer_of(uint32_t /*sm*/, size_t /*launch*/, uint64_t /*block*/) override {
    return journey_ ? &residents_ : nullptr;
  }

  void launch_advanced(const gpu::ObservedLaunch& /*launch*/, const gpu::Progress& /*progress*/, uint64_t cycle,
                       const std::function<stats::Counts()>& /*counts*/) override {
    residents_.end_window(cycle);
  }

  // The console debugs the first process that launches a kernel. Any other finds nobody listening.
  void launch_started(const exec::Launch& launch) override {
    unopened_.push_back(&launch);
    if (channel_) return;
    channel_.emplace(Channel::connect_to(socket_));
    if (const std::optional<Order> order = channel_->receive<Order>()) journey_.emplace(*order, residents_);
  }

  void before(const exec::Execution& execution) override {
    last_warp_ = id_of(execution.warp);
    fold(uint64_t{execution.pc} << 32U | execution.lanes);
    Moment moment = moment_of(Kind::before, execution.warp, execution.pc, execution.lanes);
    moment.opens_launch = execution.pc == 0 && std::erase(unopened_, &execution.warp.block().launch()) != 0;
    pass(moment);
  }

  void access(const exec::Execution& execution, const isa::Footprint& footprint, isa::Place place) override {
    if (footprint.space == isa::Space::global) {
      uint64_t sample = 0;
      std::memcpy(&sample, place.memory + footprint.spread, std::min<size_t>(footprint.bytes, sizeof sample));
      fold(sample);
    }
    if (journey_ && journey_->watches()) journey_->access(thread_of(execution.warp), footprint);
  }

  void found(const exec::Warp& /*warp*/, std::string_view message) override {
    findings_ += fmt::format("{}{}", findings_.empty() ? "" : "\n", message);
  }

  void after(const exec::Execution& execution) override {
    if (residents_.following()) residents_.note_issue(execution.warp, execution.pc);
    Moment moment = moment_of(Kind::after, execution.warp, execution.pc, execution.lanes);
    moment.message = findings_;
    residents_.calls.note(moment);
    pass(moment);
    findings_.clear();
  }

  void faulted(const exec::Warp& warp, uint32_t pc, const exec::Fault& fault) override {
    stop_for(fault, warp, pc, warp.core().cycle());
  }

  void stop_for(const exec::Fault& fault, const exec::Warp& warp, uint32_t pc, uint64_t cycle) {
    Moment moment = moment_of(Kind::fault, warp, pc, warp.active);
    const isa::Dim3 shape = moment.thread.request.block;
    if (const std::optional<isa::Dim3> at = fault.thread)
      moment.thread.lane = (at->x + shape.x * (at->y + shape.y * at->z)) % isa::warp_size;
    moment.thread.cycle = cycle;
    moment.message = fault.what();
    pass(moment);
    failing_ = true;
  }

  // A deadlock or a limit is no one instruction's fault. The focus goes to a warp of the block that it names, if any.
  void failed(const exec::Fault& fault) override {
    const exec::Warp* chosen = nullptr;
    for (const auto& [key, block] : residents_.blocks()) {
      const uint32_t live = block.state->live_warps();
      if (live != 0 && (chosen == nullptr || block.state->position() == fault.block))
        chosen = &block.state->warps()[std::countr_zero(live)];
    }
    if (chosen != nullptr) stop_for(fault, *chosen, chosen->pc, residents_.settled_cycle(chosen->core().sm()));
    failing_ = false;
  }

  void launch_ended(const gpu::ObservedLaunch& launch,
                    std::span<const stats::InstructionRecord> /*instructions*/) override {
    if (!launch.record.finished) return;
    pass({.kind = Kind::launch_end,
          .thread = {memory_, allocations_, macros_, launch.request, launch.index},
          .number = ++moments_,
          .digest = digest_,
          .last_warp = last_warp_,
          .message = findings_});
    findings_.clear();
  }

  void fold(uint64_t value) { digest_ = (digest_ ^ value) * 0x9e37'79b9'7f4a'7c15 + 1; }

  [[nodiscard]] Thread thread_of(const exec::Warp& warp) const {
    return {memory_, allocations_, macros_, warp.block().launch().request(), id_of(warp).launch, warp.core().cycle(),
            &warp};
  }

  Moment moment_of(Kind kind, const exec::Warp& warp, uint32_t pc, isa::LaneMask lanes) {
    return {.kind = kind, .thread = thread_of(warp), .number = ++moments_, .digest = digest_, .pc = pc, .lanes = lanes};
  }

  void pass(const Moment& moment) {
    if (!journey_ || !channel_ || failing_) return;
    std::optional<Reply> reply = journey_->pass(moment);
    if (!reply && moment.kind == Kind::before && interrupted(*channel_)) {
      reply = journey_->stop_at(moment, "Interrupted\n");
      reply->kind = Reply::Kind::interrupted;
    }
    // The console may come back here once the run is over.
    if (!reply && moment.kind == Kind::launch_end)
      channel_->send(Reply{.kind = Reply::Kind::progress, .position = journey_->stop_at(moment).position});
    while (reply) {
      const Order order = hold(*channel_, moment, *reply);
      residents_.follow(order.goal.unit == Goal::Unit::cycle ? std::optional(order.goal.position.sm) : std::nullopt);
      reply = journey_.emplace(order, residents_).set_out(moment);
    }
  }

  bool interrupted(const Channel& channel) {
    constexpr uint32_t instructions_between_looks = 16384;
    if (++unlooked_ < instructions_between_looks) return false;
    unlooked_ = 0;
    std::fflush(stdout);
    return channel.ready() && next_order(channel).kind == Order::Kind::interrupt;
  }

  static Order next_order(const Channel& channel) {
    std::optional<Order> order = channel.receive<Order>();
    if (!order) _exit(1);
    return std::move(*order);
  }

  // Answers the console until it says where to go next.
  Order hold(const Channel& channel, const Moment& moment, Reply reply) {
    std::fflush(stdout);
    Stop stop{moment, residents_, reply.position};
    reply.text = issues_text(stop) + reply.text + location_text(stop);
    channel.send(reply);
    for (;;) {
      Order order = next_order(channel);
      if (order.kind == Order::Kind::go) return order;
      if (order.kind != Order::Kind::interrupt) channel.send(answer(stop, order));
    }
  }

  static Reply answer(Stop& stop, Order& order) {
    Reply reply;
    try {
      reply.text = order.kind == Order::Kind::view
                       ? view_named(order.view).show(stop, order.text)
                       : define(order.breakpoints.at(0), order.text, stop.thread(), stop.pc());
      reply.breakpoints = std::move(order.breakpoints);
    } catch (const std::invalid_argument& error) {
      reply = {.kind = Reply::Kind::refusal, .text = error.what()};
    }
    reply.position = stop.position;
    return reply;
  }

  std::string socket_;
  const exec::Memory& memory_;
  Macros macros_;
  Allocations allocations_;
  Residents residents_;
  std::optional<Channel> channel_;
  std::optional<Journey> journey_;  // Nothing if this process is not the one that is debugged.
  uint64_t moments_ = 0;
  uint64_t digest_ = 1;  // Of each warp's path, and of one lane's data in each global access.
  uint32_t unlooked_ = 0;
  WarpId last_warp_;
  std::vector<const exec::Launch*> unopened_;
  std::string findings_;  // The checker's, which the next moment shows.
  bool failing_ = false;  // After a fault a timed run goes on to its window's end, where it is no use stopping.
};

std::unique_ptr<session::Tool> attach(const session::Settings& settings, gpu::Device& device) {
  const std::optional<std::string> socket = settings.arguments.text(socket_option);
  return socket ? std::make_unique<Engine>(*socket, settings.arguments, device) : nullptr;
}

const session::Feature debugger{90, {.attach = attach}};

}  // namespace
}  // namespace warpsim::debug
