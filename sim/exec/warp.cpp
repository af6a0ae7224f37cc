// A warp's start, its special registers and its code addresses. Its other duties have a file each.
#include "sim/exec/warp.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/abi.h"
#include "sim/exec/core.h"

namespace warpsim::exec {

namespace abi = isa::abi;

void Warp::start(Core& core, Block& block, uint32_t index, uint16_t slot) {
  Launch& launch = block.launch();
  const uint64_t threads =
      std::min<uint64_t>(launch.request().block.count() - uint64_t{index} * isa::warp_size, isa::warp_size);
  pc = 0;
  active = alive_ = isa::all_lanes >> (isa::warp_size - threads);
  status = Status::running;
  ops = launch.loaded().decoded.ops.data();
  registers = {.files = {block.registers(index), launch.pool()}, .machine = this};
  core_ = &core;
  block_ = &block;
  shared_ = block.shared();
  shared_begin_ = launch.loaded().uses_reserved_shared ? 0 : abi::shared_start;
  shared_end_ = launch.shared_end();
  parked_count_ = 0;
  index_ = static_cast<uint8_t>(index);
  slot_ = slot;
  local_ = block.local(index);
  arrival_ = {};
}

void Warp::copy_state(const Warp& other) {
  pc = other.pc;
  active = other.active;
  status = other.status;
  registers.masks = other.registers.masks;
  alive_ = other.alive_;
  parked_count_ = other.parked_count_;
  slot_ = other.slot_;
  arrival_ = other.arrival_;
  parked_ = other.parked_;
}

bool Warp::same_state(const Warp& other) const {
  return pc == other.pc && active == other.active && status == other.status && alive_ == other.alive_ &&
         registers.masks == other.registers.masks && std::ranges::equal(parked(), other.parked());
}

uint64_t Warp::special(isa::Special which) const {
  using enum isa::Special;
  const auto nanoseconds = [&] {
    return static_cast<uint64_t>(static_cast<double>(core_->cycle()) / core_->environment().cycles_per_nanosecond);
  };
  switch (which) {
    case ctaid_x:
      return block_->position().x;
    case ctaid_y:
      return block_->position().y;
    case ctaid_z:
      return block_->position().z;
    case warpid:
      return slot_;
    case nwarpid:
      return core_->environment().warps_per_sm;
    case smid:
      return core_->timed() ? core_->sm() : block_->index() % core_->environment().sm_count;
    case nsmid:
      return core_->environment().sm_count;
    case gridid:
      return block_->launch().grid_id();
    case clock:
      return core_->cycle();
    case clock_hi:
      return core_->cycle() >> 32U;
    case globaltimer:
      return nanoseconds();
    case globaltimer_hi:
      return nanoseconds() >> 32U;
    case total_smem_size:
      return round_up(shared_end_ - abi::shared_start, 128);  // In sm_90's units of allocation.
    case dynamic_smem_size:
      return block_->launch().request().dynamic_shared_bytes;
    case shared_window_hi:
      return isa::shared_window_high;
    default:
      throw isa::Violation{isa::Violation::Kind::illegal_instruction, 0,
                           "this special register differs from lane to lane"};
  }
}

const isa::Row& Warp::thread_index(unsigned axis) const { return block_->launch().thread_indices(index_)[axis]; }

uint32_t Warp::target_at(uint64_t code_address, unsigned lane) const {
  const LoadedKernel& loaded = block_->launch().loaded();
  const uint64_t slot = code_address / abi::instruction_bytes;
  if (code_address % abi::instruction_bytes == 0 && slot < loaded.index_by_address.size() &&
      loaded.index_by_address[slot] < loaded.kernel.code.size()) {
    return loaded.index_by_address[slot];
  }
  throw isa::Violation{isa::Violation::Kind::illegal_instruction, lane,
                       fmt::format("a jump to {:#x}, where there is no instruction", code_address)};
}

uint32_t Warp::target_of_function(uint64_t pointer, unsigned lane) const {
  const auto& functions = block_->launch().kernel().functions;
  if (const auto found = functions.find(pointer); found != functions.end()) return found->second;
  throw isa::Violation{isa::Violation::Kind::illegal_instruction, lane,
                       fmt::format("a call through the pointer {:#x}, which is not a function's", pointer)};
}

}  // namespace warpsim::exec
