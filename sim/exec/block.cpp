#include "sim/exec/block.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "isa/abi.h"
#include "sim/exec/core.h"

namespace warpsim::exec {
namespace {

uint64_t register_bytes(const Launch& launch) { return uint64_t{launch.loaded().decoded.warp_rows} * sizeof(isa::Row); }

uint64_t storage_bytes(const Launch& launch) {
  return launch.warps_per_block() * register_bytes(launch) + round_up(launch.shared_end(), sizeof(isa::Row));
}

uint64_t stack_bytes(const Launch& launch) { return uint64_t{launch.local_bytes_per_thread()} * isa::warp_size; }

}  // namespace

Block::~Block() { release_storage(); }

bool Block::fits(const Launch& launch) const {
  return storage_.size >= storage_bytes(launch) && stacks_.size >= launch.warps_per_block() * stack_bytes(launch);
}

void Block::release_storage() {
  if (stacks_.size != 0) environment_.stack_storage.discard(stacks_.offset, stacks_.size);
  if (stacks_.size != 0) environment_.stack_storage.give(stacks_.offset);
  if (storage_.size != 0) environment_.block_storage.give(storage_.offset);
  storage_ = stacks_ = {};
}

// New storage is cleared, because which core had it last depends on the host's threads.
void Block::take_storage(const Launch& launch) {
  const auto take = [](Arena& arena, uint64_t size, uint64_t alignment) {
    const std::optional<uint64_t> offset = size == 0 ? 0 : arena.take(round_up(size, alignment), alignment);
    if (offset) return Piece{*offset, round_up(size, alignment)};
    blame_address_cap(size, "a block's registers, shared memory and stacks");
    throw std::bad_alloc();
  };
  release_storage();
  storage_ = take(environment_.block_storage, storage_bytes(launch), sizeof(isa::Row));
  stacks_ =
      take(environment_.stack_storage, launch.warps_per_block() * stack_bytes(launch), Mapping::largest_page_bytes);
  std::memset(environment_.block_storage.data() + storage_.offset, 0, storage_.size);
}

void Block::start(Core& core, Launch& launch, uint64_t index, std::span<const uint16_t> slots) {
  if (!fits(launch)) take_storage(launch);
  launch_ = &launch;
  index_ = index;
  position_ = position_in(launch.request().grid, index);
  isa::for_each_bit(std::exchange(barriers_in_use_, 0), [&](unsigned id) { barriers_[id] = {}; });
  // Code that is written in our own instruction set may use barriers in any way that works.
  checks_barriers_ =
      launch.loaded().has_barriers && launch.kernel().route != isa::Route::isa && !environment_.divergent_barriers;
  barrier_use_.start_block();
  // Cooperative groups keep barriers there, and expect them to start at zero.
  if (launch.loaded().uses_reserved_shared) std::memset(shared(), 0, isa::abi::shared_start);
  const uint32_t count = launch.warps_per_block();
  live_warps_ = static_cast<uint32_t>((1ULL << count) - 1);
  warps_.resize(count);
  for (uint32_t warp = 0; warp < count; ++warp) {
    warps_[warp].start(core, *this, warp, slots.empty() ? static_cast<uint16_t>(warp) : slots[warp]);
  }
}

void Block::copy_state(const Block& other) {
  std::memcpy(registers(0), other.registers(0), storage_bytes(*launch_));
  std::memcpy(local(0), other.local(0), warps_.size() * stack_bytes(*launch_));
  for (size_t warp = 0; warp < warps_.size(); ++warp) warps_[warp].copy_state(other.warps_[warp]);
  live_warps_ = other.live_warps_;
  barriers_in_use_ = other.barriers_in_use_;
  barriers_ = other.barriers_;
}

bool Block::same_state(const Block& other) const {
  return barriers_ == other.barriers_ && std::ranges::equal(warps_, other.warps_, &Warp::same_state) &&
         std::memcmp(registers(0), other.registers(0), storage_bytes(*launch_)) == 0 &&
         std::memcmp(local(0), other.local(0), warps_.size() * stack_bytes(*launch_)) == 0;
}

isa::Row* Block::registers(uint32_t warp) const {
  return reinterpret_cast<isa::Row*>(environment_.block_storage.data() + storage_.offset +
                                     warp * register_bytes(*launch_));
}

std::byte* Block::shared() const { return reinterpret_cast<std::byte*>(registers(launch_->warps_per_block())); }

std::byte* Block::local(uint32_t warp) const {
  return environment_.stack_storage.data() + stacks_.offset + warp * stack_bytes(*launch_);
}

uint32_t Block::arrive(const Warp& warp, const isa::BarrierArrival& arrival) {
  Barrier& barrier = barriers_[arrival.id];
  barriers_in_use_ |= 1U << arrival.id;
  barrier.expected = arrival.threads / isa::warp_size;
  ++barrier.arrivals;
  barrier.arrived |= 1U << warp.index();
  if (arrival.waits) barrier.waiting |= 1U << warp.index();
  barrier.votes += std::popcount(arrival.votes);
  barrier.threads += std::popcount(warp.alive());
  return open_if_complete(arrival.id);
}

uint32_t Block::exit(const Warp& warp) {
  live_warps_ &= ~(1U << warp.index());
  uint32_t released = 0;
  isa::for_each_bit(barriers_in_use_, [&](unsigned id) { released |= open_if_complete(id); });
  return released;
}

uint32_t Block::open_if_complete(uint32_t id) {
  Barrier& barrier = barriers_[id];
  // A count that names the whole block stops waiting for warps that have exited, as no count at all does.
  const bool for_all = barrier.expected == 0 || barrier.expected == warps_.size();
  if (for_all ? (live_warps_ & ~barrier.arrived) != 0 : barrier.arrivals < barrier.expected) return 0;
  isa::for_each_bit(barrier.waiting, [&](unsigned warp) { warps_[warp].pass_barrier(barrier.votes, barrier.threads); });
  barriers_in_use_ &= ~(1U << id);
  if (id == 0) barrier_use_.opened();
  notify(warps_.front().core().observers(), &Observer::barrier_opened, *this, barrier.arrived, barrier.waiting);
  return std::exchange(barrier, {}).waiting;
}

}  // namespace warpsim::exec
