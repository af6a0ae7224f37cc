#include "sim/gpu/chip.h"

#include <algorithm>

#include "sim/config/sm_parameters.h"

namespace warpsim::gpu {
namespace {

// Below these, a phase is over before another thread could help.
constexpr size_t sms_worth_sharing = 8;
constexpr size_t messages_worth_sharing = 256;

}  // namespace

Chip::Chip(const EngineContext& context, Cycle start)
    : config_(context.config),
      environment_(context.environment),
      observers_(context.observers),
      window_(std::min(config_[config::l2::hit_latency], config_[config::launch::block_latency])),
      shuffled_(context.options.shuffle_seed != 0),
      shuffler_(context.options.shuffle_seed),
      // Observers of the executor see all the SMs, so they need a single thread.
      workers_(environment_.observers.empty() ? context.options.threads : 1),
      fabric_(config_, config_[config::sm::count], workers_.count()),
      dispatcher_(config_),
      sms_(config_[config::sm::count]) {
  for (auto& counts : fabric_.counts) counts.resize(config_[config::launch::max_concurrent]);
  groups_.reserve(fabric_.map.groups());
  for (uint32_t i = 0; i < fabric_.map.groups(); ++i) groups_.emplace_back(config_, fabric_, i);
  for (uint32_t i = 0; i < fabric_.map.channels(); ++i) channels_.emplace_back(config_, i, start);
}

sm::Sm& Chip::sm_at(uint32_t number) {
  if (!sms_[number]) {
    sms_[number] =
        std::make_unique<sm::Sm>(config_, environment_, fabric_, number, [this, number](sm::ResidentBlock& block) {
          for (Observer* observer : observers_) {
            if (sm::Observer* found = observer->observer_of(number, block.launch->record, block.index))
              block.observers.push_back(found);
          }
        });
    cores_.clear();
    for (const auto& sm : sms_) {
      if (sm) cores_.push_back(&sm->core());
    }
  }
  return *sms_[number];
}

Cycle Chip::next_cycle(Cycle now) const {
  if (memory_next_ < now + window_) return now;
  Cycle next = std::min(memory_next_, dispatcher_.next_cycle());
  for (const auto& sm : sms_) {
    if (sm) next = std::min(next, sm->next_cycle());
  }
  next = std::max(next, now);
  // While memory works, only whole windows are skipped, so that skipping changes nothing.
  return memory_busy_ ? next - (next - now) % window_ : next;
}

Cycle Chip::run_window(Cycle begin, const std::function<void(uint32_t sm, const sm::BlockEnd&)>& ended) {
  const memory::Window window{begin, begin + window_};
  dispatcher_.dispatch(window, [&](uint32_t sm, const sm::BlockStart& block) { sm_at(sm).add_block(block); });
  run_sms(window);
  run_memory(window);
  std::ranges::sort(due_);  // They may have been shuffled.
  for (const uint32_t number : due_) {
    for (const sm::BlockEnd& end : sms_[number]->ended_blocks()) {
      dispatcher_.block_ended(number, end);
      ended(number, end);
    }
    sms_[number]->ended_blocks().clear();
  }
  return window.end;
}

void Chip::run_sms(memory::Window window) {
  due_.clear();
  for (uint32_t number = 0; number < sms_.size(); ++number) {
    if (sms_[number] && (sms_[number]->next_cycle() < window.end || fabric_.replies.waiting(number) != 0)) {
      due_.push_back(number);
    }
  }
  if (shuffled_) std::ranges::shuffle(due_, shuffler_);
  workers_.for_each(due_.size(), due_.size() >= sms_worth_sharing,
                    [&](size_t item, memory::Worker worker) { sms_[due_[item]]->run(window, worker); });
}

void Chip::run_memory(memory::Window window) {
  const size_t requests = fabric_.requests.waiting();
  if (requests == 0 && !memory_busy_) return exec::apply_logs(cores_);

  // Caches hold no data, so the logs can be applied meanwhile.
  workers_.for_each(groups_.size() + 1, requests >= messages_worth_sharing, [&](size_t item, memory::Worker worker) {
    if (item == 0) return exec::apply_logs(cores_);
    groups_[item - 1].serve(window, worker);
  });
  workers_.for_each(channels_.size(), fabric_.accesses.waiting() >= messages_worth_sharing,
                    [&](size_t item, memory::Worker worker) { channels_[item].run(fabric_, window, worker); });
  workers_.for_each(groups_.size(), fabric_.done.waiting() >= messages_worth_sharing,
                    [&](size_t item, memory::Worker worker) { groups_[item].complete(worker); });
  uint64_t flits = 0;
  for (memory::SliceGroup& group : groups_) flits += group.take_link_flits();
  fabric_.link.carry(flits, window.begin);
  plan_memory(window);
}

// Works out when the memory side next needs a window.
void Chip::plan_memory(memory::Window window) {
  const bool replied = fabric_.replies.waiting() != 0;
  memory_busy_ = replied || !std::ranges::all_of(groups_, &memory::SliceGroup::idle);
  memory_next_ = replied ? window.end : memory::never;
  if (replied || !memory_busy_) return;
  for (const memory::SliceGroup& group : groups_) memory_next_ = std::min(memory_next_, group.next_cycle());
  for (const memory::DramChannel& channel : channels_) memory_next_ = std::min(memory_next_, channel.next_cycle());
}

stats::Counts Chip::counts(memory::LaunchSlot slot) const {
  stats::Counts total;
  for (const auto& counts : fabric_.counts) total += counts[slot];
  return total;
}

void Chip::clear_counts(memory::LaunchSlot slot) {
  for (auto& counts : fabric_.counts) counts[slot] = {};
}

void Chip::install_in_l2(exec::Address address, uint64_t bytes) {
  // Of more than L2 holds, only the end stays.
  const exec::Address end = address + bytes;
  const exec::Address begin = end - std::min(bytes, config_[config::l2::size]);
  stats::Counts unreported;
  for (memory::Line line = begin / memory::line_bytes; line * memory::line_bytes < end; ++line) {
    groups_[fabric_.map.in_l2(line).group].install(line, unreported);
  }
}

}  // namespace warpsim::gpu
